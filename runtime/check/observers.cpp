#include "runtime/check/observers.h"

#include "runtime/check/thread_state.h"

#include <span>

namespace heapwarden {
namespace {

/// ASan has room for five, beside the pair that a program defines by name.
constinit Observer observers[6] = {};

} // namespace

bool addObserver(Observer observer) {
  if (observerCount == std::ssize(observers))
    return false;
  leaveFastPaths();
  observers[observerCount++] = observer;
  return true;
}

void tellAllocated(void *block, size_t size) {
  for (const Observer &observer : std::span(observers, observerCount))
    if (observer.allocated)
      observer.allocated(block, size);
}

void tellReleasing(Address block) {
  for (const Observer &observer : std::span(observers, observerCount))
    if (observer.releasing)
      observer.releasing(pointerTo(block));
}

} // namespace heapwarden
