#include "runtime/check/thread_state.h"

#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"

#include <utility>

namespace heapwarden {

constinit thread_local ThreadState *currentThread = nullptr;

namespace {

/// glibc frees a few blocks after a thread's destructors have run. A state taken then would never
/// be given back, so a thread's first calls only borrow one.
constexpr int callsBeforeKeeping = 16;

constinit ThreadState *idleStates = nullptr;
constinit pthread_key_t threadEnd = 0;
constinit bool started = false;
constinit thread_local int borrowingsLeft = callsBeforeKeeping;

constinit bool takesFastPaths = true;
/// Without the fast paths, the state that this thread keeps; it is leased without a lock.
constinit thread_local ThreadState *kept = nullptr;
constinit thread_local bool isKeptLeased = false;

struct SetAside {
  ThreadState *state = nullptr;
  Address handlerFrame = 0;
};
constinit thread_local SetAside setAside;

/// A handler that leaves by longjmp does not give the state back.
bool hasLeftHandler() {
  constexpr size_t deepestHandler = mebibyte;
  return setAside.handlerFrame - addressOf(__builtin_frame_address(0)) > deepestHandler;
}

void addIdle(ThreadState *state) {
  const Locked locked(Lock::Threads);
  state->next = std::exchange(idleStates, state);
}

void onThreadEnd(void *state) {
  borrowingsLeft = INT32_MAX;
  currentThread = kept = nullptr;
  setAside = {};
  addIdle(static_cast<ThreadState *>(state));
}

} // namespace

ThreadState *ThreadLease::acquire() {
  if (kept && !std::exchange(isKeptLeased, true))
    return kept;
  if (setAside.state && hasLeftHandler())
    return currentThread = std::exchange(setAside, {}).state;
  ThreadState *state = nullptr;
  {
    const Locked locked(Lock::Threads);
    if ((state = idleStates))
      idleStates = state->next;
  }
  if (!state && !(state = createPermanent<ThreadState>()))
    return nullptr;
  state->predictor.serveThisThread();
  // glibc starts some threads of its own with every signal blocked.
  if (started && borrowingsLeft == callsBeforeKeeping)
    unblockFaults();
  if (started && !setAside.state && !kept && --borrowingsLeft < 0) {
    isKeptLeased = !takesFastPaths;
    (takesFastPaths ? currentThread : kept) = state;
    pthread_setspecific(threadEnd, state);
  }
  return state;
}

void ThreadLease::giveBack(ThreadState *state) {
  if (state == kept)
    isKeptLeased = false;
  else
    addIdle(state);
}

Event &ThreadLease::eventOf(Caller caller, const Action &action) const {
  return state ? state->eventOf(caller, action) : findEvent(emptyStack, action);
}

StateSetAside::StateSetAside() : state(currentThread) {
  if (!state)
    return;
  setAside = {state, addressOf(this)};
  std::atomic_signal_fence(std::memory_order_seq_cst);
  currentThread = nullptr;
}

StateSetAside::~StateSetAside() {
  // A handler that switches to another fiber may come back in another thread.
  if (!state || setAside.state != state)
    return;
  currentThread = state;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  setAside = {};
}

void startThreadStates() {
  started = pthread_key_create(&threadEnd, onThreadEnd) == 0;
  borrowingsLeft = 0;
  unblockFaults();
  const ThreadLease first;
}

void leaveFastPaths() {
  takesFastPaths = false;
  if (currentThread)
    kept = std::exchange(currentThread, nullptr);
}

void flushSlotCaches() {
  const auto flush = [](ThreadState &state) {
    for (SlotCache &cache : state.caches)
      cache.flush();
  };
  if (currentThread)
    flush(*currentThread);
  const Locked locked(Lock::Threads);
  for (ThreadState *state = idleStates; state; state = state->next)
    flush(*state);
}

} // namespace heapwarden
