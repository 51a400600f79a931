// memcpy, memmove and memset with their checks. A faulty call is cut short at the first byte that
// it may not write, so that the program goes on unharmed.
#pragma once

#include "runtime/check/access.h"

namespace heapwarden {

/// How many of the bytes may be accessed. Fewer than all is a finding.
[[gnu::always_inline]] inline size_t soundBytes(const void *start, size_t size, Access access,
                                                const char *function, Caller caller) {
  const Address begin = addressOf(start);
  if (!hasShadow || isUnpoisoned(begin, size)) [[likely]]
    return size;
  return judgeCall({begin, begin + size}, access, function, caller);
}

[[gnu::always_inline]] inline void *checkedMove(void *to, const void *from, size_t size,
                                                const char *function, Caller caller) {
  const size_t readable = soundBytes(from, size, Access::Read, function, caller);
  return memmove(to, from,
                 std::min(readable, soundBytes(to, size, Access::Write, function, caller)));
}

/// Compilers copy an object onto itself by memcpy, so that is no overlap.
[[gnu::always_inline]] inline void *checkedCopy(void *to, const void *from, size_t size,
                                                const char *function, Caller caller) {
  const Address target = addressOf(to);
  const Address source = addressOf(from);
  if (std::max(target, source) - std::min(target, source) < size && to != from && hasShadow &&
      isUnpoisoned(target, size) && isUnpoisoned(source, size)) [[unlikely]]
    reportOverlap({target, target + size}, {source, source + size}, function, caller);
  return checkedMove(to, from, size, function, caller);
}

[[gnu::always_inline]] inline void *checkedFill(void *to, int byte, size_t size,
                                                const char *function, Caller caller) {
  return memset(to, byte, soundBytes(to, size, Access::Write, function, caller));
}

} // namespace heapwarden
