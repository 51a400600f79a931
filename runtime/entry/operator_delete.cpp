// The global operators delete. They forward as operators.cpp describes, but stand apart from it:
// where exceptions are on, GCC makes no tail call from a function that is noexcept.
#include "runtime/check/release/release.h"
#include "runtime/check/release/trial.h"
#include "runtime/entry/operators.h"

#include <cstdlib>
#include <new>

using namespace heapwarden;

namespace {

constexpr Form deleteForm = __heapwarden_form_delete;
constexpr Form deleteArrayForm = __heapwarden_form_delete_array;

template <Form Called, class... Size>
[[gnu::always_inline]] inline void deleteBlock(auto plainer, void *pointer, Size... size) {
  if (!operatorsAreOurs) [[unlikely]]
    return plainer();
  Release<Called, sizeof...(Size)>::start(pointer, size...);
}

template <class Plainer>
[[gnu::always_inline]] inline void deleteAligned(void *pointer, Form form, size_t size,
                                                 std::align_val_t alignment, Plainer plainer) {
  if (!operatorsAreOurs)
    return plainer();
  if (pointer)
    releaseInGeneral(addressOf(pointer), form, size, static_cast<size_t>(alignment), thisCaller());
}

} // namespace

HEAPWARDEN_OPERATOR void operator delete(void *pointer) noexcept {
  deleteBlock<deleteForm>([=] { free(pointer); }, pointer);
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer) noexcept {
  deleteBlock<deleteArrayForm>([=] { operator delete(pointer); }, pointer);
}

HEAPWARDEN_OPERATOR void operator delete(void *pointer, size_t size) noexcept {
  deleteBlock<deleteForm>([=] { operator delete(pointer); }, pointer, size);
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer, size_t size) noexcept {
  deleteBlock<deleteArrayForm>([=] { operator delete[](pointer); }, pointer, size);
}

HEAPWARDEN_OPERATOR void operator delete(void *pointer, const std::nothrow_t &) noexcept {
  operator delete(pointer);
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer, const std::nothrow_t &) noexcept {
  operator delete[](pointer);
}

HEAPWARDEN_OPERATOR void operator delete(void *pointer, std::align_val_t alignment) noexcept {
  deleteAligned(pointer, deleteForm, noSize, alignment, [=] { free(pointer); });
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer, std::align_val_t alignment) noexcept {
  deleteAligned(pointer, deleteArrayForm, noSize, alignment,
                [=] { operator delete(pointer, alignment); });
}

HEAPWARDEN_OPERATOR void operator delete(void *pointer, size_t size,
                                         std::align_val_t alignment) noexcept {
  deleteAligned(pointer, deleteForm, size, alignment, [=] { operator delete(pointer, alignment); });
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer, size_t size,
                                           std::align_val_t alignment) noexcept {
  deleteAligned(pointer, deleteArrayForm, size, alignment,
                [=] { operator delete[](pointer, alignment); });
}

HEAPWARDEN_OPERATOR void operator delete(void *pointer, std::align_val_t alignment,
                                         const std::nothrow_t &) noexcept {
  operator delete(pointer, alignment);
}

HEAPWARDEN_OPERATOR void operator delete[](void *pointer, std::align_val_t alignment,
                                           const std::nothrow_t &) noexcept {
  operator delete[](pointer, alignment);
}
