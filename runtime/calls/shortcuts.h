// The commonest calls, for the case that they are short and sound. These need no frame. Any other
// case ends in a jump to the table's careful wrapper, which so finds the program's frame above it.
#pragma once

#include "runtime/calls/callee.h"
#include "runtime/calls/searching.h"
#include "runtime/platform/x86_64/sixteen_bytes.h"

namespace heapwarden::calls {

/// For a range that is not empty. False may only mean that it is long.
[[gnu::always_inline]] inline bool isShortAndOpen(Address start, size_t size) {
  uint64_t granules;
  __builtin_memcpy(&granules, shadowOf(start), sizeof granules);
  if (granules == 0)
    return true;
  const unsigned whole = __builtin_ctzll(granules) & ~7U;
  const auto beyondWhole = static_cast<long>(start % granuleBytes + size - whole);
  return beyondWhole <= 0 || beyondWhole <= static_cast<int8_t>(granules >> whole);
}

constexpr bool isShort(size_t size) { return size - 1 <= 7 * granuleBytes; }

template <const Callee &callee, auto careful> Word shortLength(Word string, Word, Word, Word) {
  for (size_t done = 0; done != 48 && !sixteenCrossPage(string + done); done += 16) {
    if (const unsigned zeros = zerosIn(sixteenAt(string + done))) [[likely]] {
      const size_t length = done + static_cast<unsigned>(__builtin_ctz(zeros));
      if (!isShortAndOpen(string, length + 1)) [[unlikely]]
        break;
      return length;
    }
  }
  return careful(string, 0, 0, 0, 0, 0);
}

template <auto careful>
[[gnu::always_inline]] inline Word compareShortStrings(Word left, Word right, size_t last,
                                                       Word limit) {
  if (!sixteenCrossPage(left) && !sixteenCrossPage(right) && !__sanitizer_weak_hook_strncmp)
      [[likely]] {
    if (const unsigned stops = stopsOfComparison(left, right) | (last < 16 ? 1U << last : 0))
        [[likely]] {
      const size_t index = static_cast<unsigned>(__builtin_ctz(stops));
      if (isShortAndOpen(left, index + 1) && isShortAndOpen(right, index + 1)) [[likely]]
        return pointerTo<uint8_t>(left)[index] - pointerTo<uint8_t>(right)[index];
    }
  }
  return careful(left, right, limit, 0, 0, 0);
}

template <const Callee &callee, auto careful>
Word shortComparison(Word left, Word right, Word, Word) {
  return compareShortStrings<careful>(left, right, unlimited, 0);
}

template <const Callee &callee, auto careful>
Word shortComparisonUpTo(Word left, Word right, Word limit, Word) {
  return limit ? compareShortStrings<careful>(left, right, limit - 1, limit) : 0;
}

template <const Callee &callee, auto careful>
Word shortMemoryComparison(Word left, Word right, Word size, Word) {
  if (isShort(size) && isShortAndOpen(left, size) && isShortAndOpen(right, size) &&
      !__sanitizer_weak_hook_memcmp) [[likely]]
    return callee.passOn(left, right, size);
  return careful(left, right, size, 0, 0, 0);
}

template <const Callee &callee, auto careful>
Word shortMove(Word to, Word from, Word size, Word objectSize) {
  if (size == 0 || (isShort(size) && isShortAndOpen(to, size) && isShortAndOpen(from, size)))
      [[likely]]
    return callee.passOn(to, from, size, objectSize);
  return careful(to, from, size, objectSize, 0, 0);
}

template <const Callee &callee, auto careful>
Word shortCopy(Word to, Word from, Word size, Word objectSize) {
  if (to - from + size < 2 * size) [[unlikely]]
    return careful(to, from, size, objectSize, 0, 0);
  return shortMove<callee, careful>(to, from, size, objectSize);
}

template <const Callee &callee, auto careful>
Word shortFill(Word to, Word byte, Word size, Word objectSize) {
  if (isShort(size) && isShortAndOpen(to, size)) [[likely]]
    return callee.passOn(to, byte, size, objectSize);
  return careful(to, byte, size, objectSize, 0, 0);
}

/// For memchr: if all may be read, it does not matter where the search ends.
template <const Callee &callee, auto careful>
Word shortSearch(Word start, Word byte, Word size, Word) {
  return shortFill<callee, careful>(start, byte, size, 0);
}

/// For a function whose one pointer comes first, and leads to a lock.
template <class Lock, const Callee &callee, auto careful>
Word soundLock(Word lock, Word, Word, Word) {
  static_assert(isShort(sizeof(Lock)));
  if (isShortAndOpen(lock, sizeof(Lock))) [[likely]]
    return callee.passOn(lock);
  return careful(lock, 0, 0, 0, 0, 0);
}

} // namespace heapwarden::calls
