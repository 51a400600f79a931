// The commonest calls, for the case that they are sound. Most need no frame. Any other case ends in
// a jump to the table's careful wrapper, which so finds the program's frame above it.
#pragma once

#include "runtime/calls/callee.h"
#include "runtime/calls/searching.h"
#include "runtime/platform/processor.h"

namespace heapwarden::calls {

inline size_t firstOf(unsigned places) { return static_cast<unsigned>(__builtin_ctz(places)); }

/// The length of a string that is seen at a glance to be short, or else `unlimited`.
[[gnu::always_inline]] inline size_t lengthIfShort(Address string) {
  const unsigned zeros = sixteenCrossPage(string) ? 0 : zerosIn(sixteenAt(string));
  return zeros ? firstOf(zeros) : unlimited;
}

template <auto careful> [[gnu::noinline]] Word soundLongLength(Word string) {
  const size_t length = strlen(pointerTo<char>(string));
  return isUnpoisoned(string, length + 1) ? length : careful(string, 0, 0, 0, 0, 0);
}

template <const Callee &callee, auto careful> Word soundLength(Word string) {
  const size_t length = lengthIfShort(string);
  if (length == unlimited)
    return soundLongLength<careful>(string);
  return isUnpoisoned(string, length + 1) ? length : careful(string, 0, 0, 0, 0, 0);
}

/// The comparison ends at the place `last`, if no sooner.
template <auto careful>
[[gnu::always_inline]] inline Word compareAt(Word left, Word right, size_t last, Word limit) {
  if (isUnpoisoned(left, last + 1) && isUnpoisoned(right, last + 1) &&
      !__sanitizer_weak_hook_strncmp) [[likely]]
    return pointerTo<uint8_t>(left)[last] - pointerTo<uint8_t>(right)[last];
  return careful(left, right, limit, 0, 0, 0);
}

template <auto careful> [[gnu::noinline]] Word compareLong(Word left, Word right, Word limit) {
  return compareAt<careful>(left, right, firstStop(left, right, limit - 1), limit);
}

template <auto careful>
[[gnu::always_inline]] inline Word compare(Word left, Word right, Word limit) {
  if (!sixteenCrossPage(left) && !sixteenCrossPage(right)) [[likely]]
    if (const unsigned stops =
            stopsOfComparison(left, right) | (limit <= 16 ? 1U << (limit - 1) : 0)) [[likely]]
      return compareAt<careful>(left, right, firstOf(stops) % 16, limit);
  return compareLong<careful>(left, right, limit);
}

template <const Callee &callee, auto careful> Word soundComparison(Word left, Word right) {
  return compare<careful>(left, right, unlimited);
}

template <const Callee &callee, auto careful>
Word soundComparisonUpTo(Word left, Word right, Word limit) {
  return limit ? compare<careful>(left, right, limit) : 0;
}

template <const Callee &callee, auto careful>
Word soundMemoryComparison(Word left, Word right, Word size) {
  if (size <= closelyCompared && isUnpoisoned(left, size) && isUnpoisoned(right, size) &&
      !__sanitizer_weak_hook_memcmp) [[likely]]
    return callee.passOn(left, right, size);
  return careful(left, right, size, 0, 0, 0);
}

template <const Callee &callee, auto careful>
[[gnu::always_inline]] inline Word soundMove(Word to, Word from, Word size, Word objectSize) {
  if (isUnpoisoned(to, size) && isUnpoisoned(from, size)) [[likely]]
    return callee.passOn(to, from, size, objectSize);
  return careful(to, from, size, objectSize, 0, 0);
}

constexpr bool mayOverlap(Address to, Address from, size_t size) {
  return to - from + size < 2 * size;
}

template <const Callee &callee, auto careful>
Word soundCopy(Word to, Word from, Word size, Word objectSize) {
  if (mayOverlap(to, from, size)) [[unlikely]]
    return careful(to, from, size, objectSize, 0, 0);
  return soundMove<callee, careful>(to, from, size, objectSize);
}

template <const Callee &callee, auto careful>
Word soundStringCopy(Word to, Word from, Word objectSize) {
  size_t length = lengthIfShort(from);
  if (length == unlimited)
    length = strlen(pointerTo<char>(from));
  if (!mayOverlap(to, from, length + 1) && isUnpoisoned(to, length + 1) &&
      isUnpoisoned(from, length + 1)) [[likely]]
    return callee.passOn(to, from, objectSize);
  return careful(to, from, objectSize, 0, 0, 0);
}

template <const Callee &callee, auto careful>
Word soundFill(Word to, Word byte, Word size, Word objectSize) {
  if (isUnpoisoned(to, size)) [[likely]]
    return callee.passOn(to, byte, size, objectSize);
  return careful(to, byte, size, objectSize, 0, 0);
}

/// memchr.
template <const Callee &callee, auto careful> Word soundSearch(Word start, Word byte, Word size) {
  const Word found = callee.passOn(start, byte, size);
  return isUnpoisoned(start, found ? found + 1 - start : size)
             ? found
             : careful(start, byte, size, 0, 0, 0);
}

/// strchr. One pass finds both the character and the string's end.
template <const Callee &callee, auto careful> Word soundStringSearch(Word string, Word character) {
  const char *stop = strchrnul(pointerTo<char>(string), static_cast<char>(character));
  if (isUnpoisoned(string, addressOf(stop) + 1 - string)) [[likely]]
    return *stop == static_cast<char>(character) ? addressOf(stop) : 0;
  return careful(string, character, 0, 0, 0, 0);
}

/// For a function whose one argument leads to a lock.
template <class Lock, const Callee &callee, auto careful> Word soundLock(Word lock) {
  return isUnpoisoned(lock, sizeof(Lock)) ? callee.passOn(lock) : careful(lock, 0, 0, 0, 0, 0);
}

} // namespace heapwarden::calls
