// A stack also says where its thread was started. Threads that were started in different places may
// have the same frames; then each gets a twin of the stack. A thread's predictor holds only its own
// twins, so the fast path knows nothing of this.
#pragma once

#include "runtime/stack/stack.h"

namespace heapwarden {

/// The id of the event that started this thread; 0 if it is the main one, or that is not known.
inline constinit thread_local uint32_t threadStarter = 0;

/// The starter of a stack that threads share, since there was no room for another twin.
constexpr uint32_t severalStarters = UINT32_MAX;

/// This thread's twin of `original`, if it has one. Takes no lock.
Stack *findTwin(const Stack &original);

/// Null if there are too many. Needs Lock::Stacks.
Stack *createTwin(Stack &original, uint32_t id);

} // namespace heapwarden
