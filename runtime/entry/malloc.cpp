// The C allocation functions, with the corner cases of glibc's.
#include "runtime/check/allocate.h"
#include "runtime/check/release/reallocate.h"
#include "runtime/check/release/release.h"
#include "runtime/entry/export.h"
#include "runtime/entry/operators.h"
#include "runtime/platform/glibc/version.h"

#include <cerrno>
#include <cstdlib>
#include <malloc.h>

using namespace heapwarden;

namespace {

void *failWith(int error) {
  errno = error;
  return nullptr;
}

/// Like glibc, it takes an alignment that is no power of two for the next one that is.
void *allocateAligned(size_t size, size_t alignment, Form form, Caller caller) {
  if (alignment > SIZE_MAX / 2 + 1)
    return failWith(EINVAL);
  return allocateInGeneral(size, std::bit_ceil(std::max(alignment, Chunk::alignment)), form,
                           caller);
}

template <Form Called> [[gnu::noinline]] void *resizeBlock(void *pointer, size_t size) {
  if (size != 0)
    return reallocate(addressOf(pointer), size, Called, thisCaller());
  releaseInGeneral(addressOf(pointer), Called, noSize, 0, thisCaller());
  return nullptr;
}

template <Form Called> [[gnu::always_inline]] inline void *resize(void *pointer, size_t size) {
  return pointer ? resizeBlock<Called>(pointer, size) : Allocation<Called>::start(size);
}

} // namespace

HEAPWARDEN_EXPORT void *malloc(size_t size) noexcept {
  return Allocation<__heapwarden_form_malloc>::start(size);
}

HEAPWARDEN_EXPORT void free(void *pointer) noexcept {
  Release<__heapwarden_form_free>::start(pointer);
}

HEAPWARDEN_EXPORT void free_sized(void *pointer, size_t size) noexcept {
  Release<__heapwarden_form_free, true>::start(pointer, size);
}

/// The alignment is not compared: a block's record keeps the one that it got, which may be larger.
HEAPWARDEN_EXPORT void free_aligned_sized(void *pointer, size_t, size_t size) noexcept {
  Release<__heapwarden_form_free, true>::start(pointer, size);
}

HEAPWARDEN_EXPORT void *calloc(size_t count, size_t size) noexcept {
  if (__builtin_mul_overflow(count, size, &size))
    return failWith(ENOMEM);
  return Allocation<__heapwarden_form_calloc>::start(size);
}

HEAPWARDEN_EXPORT void *realloc(void *pointer, size_t size) noexcept {
  return resize<__heapwarden_form_realloc>(pointer, size);
}

HEAPWARDEN_EXPORT void *reallocarray(void *pointer, size_t count, size_t size) noexcept {
  if (__builtin_mul_overflow(count, size, &size))
    return failWith(ENOMEM);
  return resize<__heapwarden_form_reallocarray>(pointer, size);
}

HEAPWARDEN_EXPORT void *memalign(size_t alignment, size_t size) noexcept {
  return allocateAligned(size, alignment, __heapwarden_form_memalign, thisCaller());
}

HEAPWARDEN_EXPORT void *aligned_alloc(size_t alignment, size_t size) noexcept {
  if (!std::has_single_bit(alignment) && alignedAllocIsStrict())
    return failWith(EINVAL);
  return allocateAligned(size, alignment, __heapwarden_form_aligned_alloc, thisCaller());
}

HEAPWARDEN_EXPORT int posix_memalign(void **result, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void *) || !std::has_single_bit(alignment))
    return EINVAL;
  void *block = allocateAligned(size, alignment, __heapwarden_form_posix_memalign, thisCaller());
  if (!block)
    return ENOMEM;
  *result = block;
  return 0;
}

HEAPWARDEN_EXPORT void *valloc(size_t size) noexcept {
  return allocateAligned(size, pageSize, __heapwarden_form_valloc, thisCaller());
}

HEAPWARDEN_EXPORT void *pvalloc(size_t size) noexcept {
  if (size > SIZE_MAX - pageSize)
    return failWith(ENOMEM);
  return allocateAligned(roundUp(size, pageSize), pageSize, __heapwarden_form_pvalloc,
                         thisCaller());
}

/// Exactly what was asked for: the byte after it is a guard byte.
HEAPWARDEN_EXPORT size_t malloc_usable_size(void *pointer) noexcept {
  const Block block = blockAt(addressOf(pointer));
  return block.record.inUse() && block.user == addressOf(pointer) ? block.size : 0;
}

// The same functions by names that lead here whatever the program defines.
namespace heapwarden {
[[gnu::alias("malloc"), gnu::malloc, gnu::alloc_size(1), gnu::leaf]] void *
ownMalloc(size_t) noexcept;
[[gnu::alias("free"), gnu::leaf]] void ownFree(void *) noexcept;
} // namespace heapwarden

// glibc's other names for them, by which programs that wrap malloc reach the real one.
asm(R"(
.macro heapwarden_alias name, target
.weak \name
.set \name, \target
.endm
heapwarden_alias __libc_malloc, malloc
heapwarden_alias __libc_free, free
heapwarden_alias __libc_calloc, calloc
heapwarden_alias __libc_realloc, realloc
heapwarden_alias __libc_memalign, memalign
heapwarden_alias __libc_valloc, valloc
heapwarden_alias __libc_pvalloc, pvalloc
heapwarden_alias cfree, free
)");
