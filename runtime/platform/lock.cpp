#include "runtime/platform/lock.h"

#include "runtime/platform/linux/system_call.h"

#include <atomic>
#include <bit>

namespace heapwarden {
namespace {

constexpr int lockCount = static_cast<int>(Lock::Count);

struct alignas(64) Mutex {
  pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
};
constinit Mutex mutexes[lockCount];

constinit thread_local int locksHeld = 0;
constinit thread_local std::atomic<uint64_t> postponedSignals = 0;

[[gnu::cold]] void raisePostponedSignals() {
  for (uint64_t signals = postponedSignals.exchange(0); signals; signals &= signals - 1)
    signalThisThread(std::countr_zero(signals) + 1);
}

} // namespace

void lock(Lock which) {
  ++locksHeld;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  pthread_mutex_lock(&mutexes[static_cast<int>(which)].mutex);
}

void unlock(Lock which) {
  pthread_mutex_unlock(&mutexes[static_cast<int>(which)].mutex);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const bool last = --locksHeld == 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (last && postponedSignals.load(std::memory_order_relaxed))
    raisePostponedSignals();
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

void postponeSignal(int signal) { postponedSignals |= uint64_t{1} << (signal - 1); }

} // namespace heapwarden
