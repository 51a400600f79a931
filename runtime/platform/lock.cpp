#include "runtime/platform/lock.h"

#include "runtime/platform/linux/signal_set.h"

#include <atomic>

namespace heapwarden {
namespace {

constexpr int lockCount = static_cast<int>(Lock::Count);

struct alignas(64) Mutex {
  pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
};
constinit Mutex mutexes[lockCount];

constinit thread_local int locksHeld = 0;
constinit thread_local uint8_t timesHeld[lockCount] = {};
constinit thread_local std::atomic<SignalSet> postponedSignals = 0;

/// Returns whether this thread did not hold the lock yet.
bool countTaking(int index) {
  ++locksHeld;
  const bool isFirst = timesHeld[index]++ == 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return isFirst;
}

void countRelease(int index) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  --timesHeld[index];
  const bool last = --locksHeld == 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (last && postponedSignals.load(std::memory_order_relaxed))
    changeBlockedSignals(SIG_UNBLOCK, postponedSignals.exchange(0));
}

} // namespace

void lock(Lock which) {
  const int index = static_cast<int>(which);
  if (countTaking(index))
    pthread_mutex_lock(&mutexes[index].mutex);
}

void unlock(Lock which) {
  const int index = static_cast<int>(which);
  if (timesHeld[index] == 1)
    pthread_mutex_unlock(&mutexes[index].mutex);
  countRelease(index);
}

bool tryLock(Lock which) {
  const int index = static_cast<int>(which);
  if (!countTaking(index) || pthread_mutex_trylock(&mutexes[index].mutex) == 0)
    return true;
  countRelease(index);
  return false;
}

void lockAll() {
  for (int which = 0; which < lockCount; ++which)
    lock(static_cast<Lock>(which));
}

void unlockAll() {
  for (int which = lockCount; which--;)
    unlock(static_cast<Lock>(which));
}

bool holdsLock() { return locksHeld != 0; }

void postponeSignal(const siginfo_t &info, ucontext_t &context) {
  postponedSignals |= setOf(info.si_signo);
  // The kernel restores this mask when the handler returns.
  signalsIn(context.uc_sigmask) |= setOf(info.si_signo);
  raiseAgain(info);
}

} // namespace heapwarden
