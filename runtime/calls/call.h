// One call of a function in the table, and the checks that all kinds of them need.
#pragma once

#include "runtime/check/checked_copy.h"
#include "runtime/platform/processor.h"

#include <bit>
#include <cwchar>

namespace heapwarden::calls {

constexpr size_t unlimited = ~size_t{0};

constexpr size_t bytesOf(size_t count, size_t unit) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, unit, &bytes) ? unlimited : bytes;
}

/// Whether a pointer is not null, and has shadow: it lies neither too high nor in the shadow
/// itself.
inline bool isCheckable(Address address) {
  constexpr unsigned shadowBits = addressBits - std::countr_zero(granuleBytes);
  return (address - 1) >> addressBits == 0 && (address - shadowOffset) >> shadowBits != 0;
}

/// How many of `bound` bytes are there to be written. The cost does not grow with the bound, so
/// outside the heap, poison that is far away goes unseen.
size_t roomAt(Address start, size_t bound);

struct Call {
  template <class Result = Word> Result passOn() const {
    return reinterpret_cast<Result (*)(Word, Word, Word, Word, Word, Word)>(next)(
        words[0], words[1], words[2], words[3], words[4], words[5]);
  }

  /// How many of the bytes may be accessed; fewer than all is a finding. A pointer that is null or
  /// wild passes, and is left to the function.
  size_t check(Address start, size_t size, Access access);

  /// Likewise, for a function that may stop long before the end. Of a long range, only the first
  /// `closely` bytes are looked at one by one.
  size_t checkRoughly(Address start, size_t size, size_t closely, Access access);

  /// A string's length, up to a limit. It ends before the first character that may not be read.
  template <class Char> size_t lengthOf(Address string, size_t limit = unlimited);

  /// Checks a string. One that leaves its heap block is replaced by an empty one.
  template <class Char> void checkString(Word &string, size_t limit = unlimited);

  /// The slow ways of `check` and `lengthOf`.
  [[gnu::cold]] size_t judge(Address start, size_t size, Access access);
  [[gnu::cold]] size_t judgeString(Address string, size_t size, size_t unit);

  Word words[wordRegisters];
  const char *name;
  Address next;
  Caller caller;
  unsigned faults = 0;
  bool hasStandIn = false;
};

template <class Char> size_t lengthUpTo(Address string, size_t limit) {
  if constexpr (sizeof(Char) == 1)
    return strnlen(pointerTo<char>(string), std::min(limit, unlimited / 2));
  else
    return wcsnlen(pointerTo<wchar_t>(string), std::min(limit, unlimited / 8));
}

} // namespace heapwarden::calls
