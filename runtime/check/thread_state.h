// What one thread uses without a lock. States outlive their threads, and pass to new ones.
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/size_class.h"
#include "runtime/heap/slot_cache.h"
#include "runtime/stack/predictor.h"

namespace heapwarden {

/// A release that a hook has seen, and whose call is yet to come.
struct ExpectedRelease {
  Address pointer = 0;
  Event *event = nullptr;
};

/// The block that the fast path opened last, for the hook that is likely to follow.
struct NewestBlock {
  /// Stands in before the first, so that a hook need not test for null.
  static inline constinit RecordSlot noRecord;

  FreeSlot slot{0, &noRecord};
  Record record;
  const Event *origin = &unknownEvent;
};

struct ThreadState {
  Event &eventOf(Caller caller, const Action &action) {
    return eventAt(*predictor.stackOf(caller), action);
  }

  ExpectedRelease expected;
  NewestBlock newest;
  /// Released, and not yet counted towards a sweep.
  size_t releasedBytes = 0;
  ThreadState *next = nullptr;
  SlotCache caches[sizeClassCount];
  Predictor predictor;
};

/// Null until the thread has proved busy, and again once it is ending.
extern constinit thread_local ThreadState *currentThread;

/// The thread's own state, or one borrowed for this scope; none if memory has run out.
class ThreadLease {
public:
  ThreadLease() : state(currentThread ? currentThread : acquire()) {}
  ThreadLease(const ThreadLease &) = delete;
  ~ThreadLease() {
    if (state && state != currentThread)
      giveBack(state);
  }

  explicit operator bool() const { return state != nullptr; }
  ThreadState *operator->() const { return state; }

  Event &eventOf(Caller caller, const Action &action) const;

private:
  static ThreadState *acquire();
  static void giveBack(ThreadState *state);

  ThreadState *state;
};

/// A signal may interrupt the thread half way through a change to its state. While one of these
/// exists in the handler's frame, the thread borrows other states.
class StateSetAside {
public:
  StateSetAside();
  StateSetAside(const StateSetAside &) = delete;
  ~StateSetAside();

private:
  ThreadState *state;
};

/// Lets threads keep a state. The calling thread, the first, takes one at once.
void startThreadStates();

/// From now on this thread, and those that start later, keep `currentThread` null.
void leaveFastPaths();

/// Returns the slots cached by this thread, and by threads that have ended, to their runs.
void flushSlotCaches();

} // namespace heapwarden
