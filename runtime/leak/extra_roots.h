// Ranges that the program has registered as roots. Most are roots anyway; one in a block is not.
#pragma once

#include "runtime/platform/lock.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

inline constinit LastingVector<Range> extraRoots;

inline void addExtraRoot(Range bytes) {
  const Locked locked(Lock::Threads);
  extraRoots.push(bytes);
}

inline void removeExtraRoot(Range bytes) {
  const Locked locked(Lock::Threads);
  if (Range *found = std::ranges::find(extraRoots, bytes); found != extraRoots.end())
    *found = extraRoots.pop();
}

} // namespace heapwarden
