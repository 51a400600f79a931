// The calls of <sanitizer/asan_interface.h>, common_interface_defs.h and allocator_interface.h
// that concern memory. Those for reports and debugging are in reports.cpp.
#include "runtime/check/checked_copy.h"
#include "runtime/check/observers.h"
#include "runtime/check/quarantine/quarantine.h"
#include "runtime/check/variables/left_frames.h"
#include "runtime/entry/export.h"
#include "runtime/heap/locals/fake_stack.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/options.h"

#include <atomic>
#include <utility>

using namespace heapwarden;

namespace {

/// How many leading bytes of its granule may be accessed.
size_t openBytesAt(Address granule) {
  const int8_t shadow = *shadowOf(granule);
  return shadow == 0 ? granuleBytes : std::max<int8_t>(shadow, 0);
}

void setOpenBytes(Address granule, size_t count, Poison why) {
  *shadowOf(granule) = static_cast<int8_t>(count ? count % granuleBytes : static_cast<size_t>(why));
}

/// A granule can only have an open start, so the bytes before `bytes` and after stay open, and
/// with those after, the last few of the range may too.
void poisonWithin(Range bytes, Poison why) {
  if (!hasShadow || bytes.empty())
    return;
  hasOwnPoison = true;
  const Address first = roundDown(bytes.begin, granuleBytes);
  const Address last = roundDown(bytes.end, granuleBytes);
  if (last + openBytesAt(last) <= bytes.end && openBytesAt(last))
    setOpenBytes(last, first == last ? std::min(openBytesAt(last), bytes.begin - first) : 0, why);
  if (first == last)
    return;
  setOpenBytes(first, std::min(openBytesAt(first), bytes.begin - first), why);
  poison({first + granuleBytes, last}, why);
}

/// For the same reason, this may open a few bytes before the range.
void unpoisonAround(Range bytes) {
  if (!hasShadow || bytes.empty())
    return;
  const Address last = roundDown(bytes.end, granuleBytes);
  clearShadow({roundDown(bytes.begin, granuleBytes), last});
  if (bytes.end - last > openBytesAt(last))
    setOpenBytes(last, bytes.end - last, Poison::None);
}

Range rangeOf(const volatile void *start, size_t size) {
  return {addressOf(start), addressOf(start) + size};
}

/// A container's elements have moved from `before` to `now`, within `storage`.
void annotate(Range storage, Range before, Range now) {
  if (!options.containers)
    return;
  if (now.empty()) {
    now = before.empty() ? storage : before;
    return poisonWithin({now.begin, std::min(storage.end, roundUp(now.end, granuleBytes))},
                        Poison::SpareCapacity);
  }
  if (before.empty())
    before = {now.begin, now.begin};
  unpoisonAround({now.begin, std::min(before.begin, now.end)});
  unpoisonAround({std::max(before.end, now.begin), now.end});
  poisonWithin({std::max(storage.begin, roundDown(before.begin, granuleBytes)),
                std::min(now.begin, before.end)},
               Poison::SpareCapacity);
  poisonWithin({std::max(now.end, before.begin), before.end}, Poison::SpareCapacity);
}

const void *firstWronglyAnnotated(Range storage, Range elements) {
  if (!options.containers || !hasShadow)
    return nullptr;
  for (Address at = storage.begin; at < storage.end; ++at) {
    const bool sharesGranule =
        at < roundUp(storage.begin, granuleBytes) || at >= roundDown(storage.end, granuleBytes) ||
        (at < elements.begin && at >= roundDown(elements.begin, granuleBytes));
    if (isUnpoisoned(at, 1) ? !elements.contains(at) && !sharesGranule : elements.contains(at))
      return pointerTo(at);
  }
  return nullptr;
}

Range rangeBetween(const void *begin, const void *end) {
  return {addressOf(begin), addressOf(end)};
}

/// The stack that this thread runs on, and the one that it is about to, where the program has told.
/// The bottom is inverted, or the leak scan would take it for a reference.
struct FiberStack {
  Address bottom = ~Address{0};
  size_t size = 0;
};
constinit thread_local FiberStack currentFiber;
constinit thread_local FiberStack nextFiber;
/// A fiber that ends uses its locals until it has switched away.
constinit thread_local bool isFiberEnding = false;
/// A frame that is taken now could belong to either fiber.
constinit thread_local bool isSwitching = false;

uint64_t newFiberNumber() {
  constinit static std::atomic<uint64_t> count = 0;
  return ++count;
}

} // namespace

HEAPWARDEN_EXPORT void __asan_poison_memory_region(const volatile void *start, size_t size) {
  poisonWithin(rangeOf(start, size), Poison::ByProgram);
}

HEAPWARDEN_EXPORT void __asan_unpoison_memory_region(const volatile void *start, size_t size) {
  unpoisonAround(rangeOf(start, size));
}

HEAPWARDEN_EXPORT int __asan_address_is_poisoned(const volatile void *address) {
  return hasShadow && !isUnpoisoned(addressOf(address), 1);
}

HEAPWARDEN_EXPORT void *__asan_region_is_poisoned(void *start, size_t size) {
  const Range bytes = rangeOf(start, size);
  const Address first = hasShadow ? firstPoisoned(bytes) : bytes.end;
  return first == bytes.end ? nullptr : pointerTo(first);
}

HEAPWARDEN_EXPORT void __asan_describe_address(void *address) { heapwarden_describe(address); }
HEAPWARDEN_EXPORT void __asan_print_accumulated_stats() { heapwarden_print_statistics(); }
HEAPWARDEN_EXPORT int __asan_report_present() { return hasFindings(); }

HEAPWARDEN_EXPORT void __asan_get_shadow_mapping(size_t *scale, size_t *offset) {
  *scale = std::countr_zero(granuleBytes);
  *offset = shadowOffset;
}

HEAPWARDEN_EXPORT void __asan_report_error(void *, void *, void *, void *address, int writes,
                                           size_t size) {
  judgeHit(rangeOf(address, size), writes ? Access::Write : Access::Read, thisCaller());
}

// Containers

HEAPWARDEN_EXPORT void __sanitizer_annotate_contiguous_container(const void *begin, const void *end,
                                                                 const void *oldEnd,
                                                                 const void *newEnd) {
  annotate(rangeBetween(begin, end), rangeBetween(begin, oldEnd), rangeBetween(begin, newEnd));
}

HEAPWARDEN_EXPORT void
__sanitizer_annotate_double_ended_contiguous_container(const void *begin, const void *end,
                                                       const void *oldBegin, const void *oldEnd,
                                                       const void *newBegin, const void *newEnd) {
  annotate(rangeBetween(begin, end), rangeBetween(oldBegin, oldEnd),
           rangeBetween(newBegin, newEnd));
}

/// Open bytes can never accuse, so the copy has no marks until its container sets them again.
HEAPWARDEN_EXPORT void __sanitizer_copy_contiguous_container_annotations(const void *, const void *,
                                                                         const void *begin,
                                                                         const void *end) {
  unpoisonAround(rangeBetween(begin, end));
}

HEAPWARDEN_EXPORT const void *__sanitizer_contiguous_container_find_bad_address(const void *begin,
                                                                                const void *middle,
                                                                                const void *end) {
  return firstWronglyAnnotated(rangeBetween(begin, end), rangeBetween(begin, middle));
}

HEAPWARDEN_EXPORT int __sanitizer_verify_contiguous_container(const void *begin, const void *middle,
                                                              const void *end) {
  return !__sanitizer_contiguous_container_find_bad_address(begin, middle, end);
}

HEAPWARDEN_EXPORT const void *
__sanitizer_double_ended_contiguous_container_find_bad_address(const void *begin, const void *first,
                                                               const void *last, const void *end) {
  return firstWronglyAnnotated(rangeBetween(begin, end), rangeBetween(first, last));
}

HEAPWARDEN_EXPORT int __sanitizer_verify_double_ended_contiguous_container(const void *begin,
                                                                           const void *first,
                                                                           const void *last,
                                                                           const void *end) {
  return !__sanitizer_double_ended_contiguous_container_find_bad_address(begin, first, last, end);
}

// Fibers. The runtime needs no telling, but must hand back the stack that was left.

/// ASan saves the fiber's fake stack. Here that is a number, which serves as its handle too.
HEAPWARDEN_EXPORT void __sanitizer_start_switch_fiber(void **saved, const void *bottom,
                                                      size_t size) {
  fibersAreSeen = true;
  fakeFramesSuppressed += !std::exchange(isSwitching, true);
  if (saved)
    *saved = pointerTo(runningFiber + 1);
  if (!currentFiber.size)
    currentFiber = {~homeStack().begin, homeStack().size()};
  // A fiber that saves nothing never comes back.
  isFiberEnding = !saved;
  if (const Range stack{~currentFiber.bottom, ~currentFiber.bottom + currentFiber.size};
      isFiberEnding && hasShadow && stack.contains(thisCaller().sp))
    clearShadow({thisCaller().sp, stack.end});
  nextFiber = {~addressOf(bottom), size};
}

HEAPWARDEN_EXPORT void __sanitizer_finish_switch_fiber(void *saved, const void **bottom,
                                                       size_t *size) {
  fakeFramesSuppressed -= std::exchange(isSwitching, false);
  const FiberStack left = std::exchange(currentFiber, nextFiber);
  const uint64_t leftNumber =
      std::exchange(runningFiber, saved ? addressOf(saved) - 1 : newFiberNumber());
  if (std::exchange(isFiberEnding, false) && leftNumber != 0)
    abandonFakeFramesOf(leftNumber);
  if (bottom)
    *bottom = pointerTo(~left.bottom);
  if (size)
    *size = left.size;
}

// Unaligned accesses

#define HEAPWARDEN_UNALIGNED(bits)                                                                 \
  HEAPWARDEN_EXPORT uint##bits##_t __sanitizer_unaligned_load##bits(const void *from) {            \
    uint##bits##_t value = 0;                                                                      \
    checkedMove(&value, from, sizeof value, nullptr, thisCaller());                                \
    return value;                                                                                  \
  }                                                                                                \
  HEAPWARDEN_EXPORT void __sanitizer_unaligned_store##bits(void *to, uint##bits##_t value) {       \
    checkedMove(to, &value, sizeof value, nullptr, thisCaller());                                  \
  }
HEAPWARDEN_UNALIGNED(16)
HEAPWARDEN_UNALIGNED(32)
HEAPWARDEN_UNALIGNED(64)

// The allocator

HEAPWARDEN_EXPORT const void *__sanitizer_get_allocated_begin(const void *pointer) {
  const Block block = blockAt(addressOf(pointer));
  return block.record.inUse() && block.bytes().contains(addressOf(pointer)) ? pointerTo(block.user)
                                                                            : nullptr;
}

HEAPWARDEN_EXPORT int __sanitizer_get_ownership(const volatile void *pointer) {
  const Block block = blockAt(addressOf(pointer));
  return block.record.inUse() && block.user == addressOf(pointer);
}

HEAPWARDEN_EXPORT size_t __sanitizer_get_allocated_size(const volatile void *pointer) {
  return __sanitizer_get_ownership(pointer) ? blockAt(addressOf(pointer)).size : 0;
}

HEAPWARDEN_EXPORT size_t __sanitizer_get_allocated_size_fast(const volatile void *pointer) {
  return __sanitizer_get_allocated_size(pointer);
}

HEAPWARDEN_EXPORT size_t __sanitizer_get_estimated_allocated_size(size_t size) { return size; }

#define HEAPWARDEN_STATISTIC(name, value)                                                          \
  HEAPWARDEN_EXPORT size_t __sanitizer_get_##name() {                                              \
    heapwarden_statistics totals;                                                                  \
    heapwarden_get_statistics(&totals);                                                            \
    return value;                                                                                  \
  }
HEAPWARDEN_STATISTIC(current_allocated_bytes, totals.live_bytes)
HEAPWARDEN_STATISTIC(heap_size, totals.heap_bytes + totals.mapped_bytes)
HEAPWARDEN_STATISTIC(free_bytes, totals.free_bytes)
HEAPWARDEN_EXPORT size_t __sanitizer_get_unmapped_bytes() { return 0; }

HEAPWARDEN_EXPORT void __sanitizer_purge_allocator() { releaseIdleMemory(0); }

/// Returns how many pairs are installed, or 0 for failure.
HEAPWARDEN_EXPORT int
__sanitizer_install_malloc_and_free_hooks(decltype(Observer::allocated) allocated,
                                          decltype(Observer::releasing) releasing) {
  constinit static int installed = 0;
  return allocated && releasing && addObserver({allocated, releasing}) ? ++installed : 0;
}

/// Clang links UBSan's own function of that name into the executable, so the wrapper leads calls
/// here.
HEAPWARDEN_EXPORT [[gnu::alias("__sanitizer_install_malloc_and_free_hooks")]] int
__wrap___sanitizer_install_malloc_and_free_hooks(decltype(Observer::allocated),
                                                 decltype(Observer::releasing));
