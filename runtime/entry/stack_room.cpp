#include "runtime/entry/stack_room.h"

#include "runtime/heap/sampling.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/linux/touched_memory.h"
#include "runtime/platform/lock.h"

#include <algorithm>

namespace heapwarden {
namespace {

constexpr size_t timesTheRoom = 8;
constexpr size_t fewestTimesTheRoom = 4;
constexpr size_t mostAddedBytes = 1024 * mebibyte;

size_t roomToAdd(size_t asked) {
  if (!sampling::hasInstrumentedCode || isShadowOnDemand() || asked >> addressBits)
    return 0;
  return std::min(asked * (timesTheRoom - 1), mostAddedBytes);
}

/// A stack that glibc cannot keep for the next thread makes each start half as slow again.
size_t roomToAddForThread(size_t asked) {
  const size_t added = roomToAdd(asked);
  const bool canBeKept = asked <= largestCachedStack / fewestTimesTheRoom;
  return canBeKept ? std::min(added, largestCachedStack - asked) : added;
}

rlimit stackLimit() {
  rlimit limit{};
  systemCall(SYS_getrlimit, RLIMIT_STACK, &limit);
  return limit;
}

/// The kernel extends the main stack to a page that is read, if the limit of the moment allows.
bool extendMainStack(size_t bytes) {
  const Address top = roundDown(endOfMainFrames(), pageSize);
  if (bytes >= top)
    return false;
  const Range pages{top - roundDown(bytes, pageSize), top};
  const Range lowest{pages.begin, pages.begin + pageSize};
  const auto hasGap = [](Range range) { return advisePages(range, MADV_NORMAL) == -ENOMEM; };
  if (hasGap(lowest) && isReadable(lowest.begin))
    advisePages(lowest, MADV_DONTNEED);
  // The page may be another mapping's, and then there is a gap above it.
  if (hasGap(pages))
    return false;
  widenedMainStack = std::min<Address>(widenedMainStack, pages.begin);
  return true;
}

} // namespace

void widenMainStack() {
  const rlimit limit = stackLimit();
  size_t added = roomToAdd(limit.rlim_cur);
  if (!added || limit.rlim_cur == limit.rlim_max)
    return;
  added = std::min(added, limit.rlim_max - limit.rlim_cur);
  raiseLimit(RLIMIT_STACK);
  // The arguments count against the hard limit too, and other mappings may be in the way.
  while (added >= pageSize && !extendMainStack(limit.rlim_cur + added))
    added = added / 4 * 3;
  systemCall(SYS_setrlimit, RLIMIT_STACK, &limit);
}

void narrowMainStack() {
  if (holdsLock())
    return;
  const Locked locked(Lock::Sweep);
  Range unused{widenedMainStack.exchange(notWidened), endOfMainFrames()};
  // A main thread that runs meanwhile may come to use all that the limit allows.
  if (threadId() != processId() || !ownStack.empty())
    unused.end -= std::min<size_t>(stackLimit().rlim_cur, unused.end);
  if (unused.empty())
    return;
  TouchedMemory().forEachPart(unused, /*shared=*/false,
                              [&](Range part) { unused.end = std::min(unused.end, part.begin); });
  unmapPages({unused.begin, roundDown(unused.end, pageSize)});
}

bool createWithWiderStack(const pthread_attr_t *attributes,
                          FunctionRef<int(const pthread_attr_t &, size_t added)> create) {
  pthread_attr_t wider;
  // A plain copy shares the original's processor set and signal mask, so it is not destroyed.
  if (attributes)
    wider = *attributes;
  else if (pthread_getattr_default_np(&wider) != 0)
    return false;
  size_t asked = 0;
  pthread_attr_getstacksize(&wider, &asked);
  const size_t added = roomToAddForThread(asked);
  const bool isCreated =
      added && pthread_attr_setstacksize(&wider, asked + added) == 0 && create(wider, added) == 0;
  if (!attributes)
    pthread_attr_destroy(&wider);
  return isCreated;
}

} // namespace heapwarden
