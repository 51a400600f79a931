// The runtime's locks. No handler runs in a thread that holds one, neither the runtime's nor the
// program's: its signal is postponed until the last lock is released. A fault cannot wait, so its
// handler may take a lock again.
#pragma once

#include <csignal>
#include <cstdint>
#include <pthread.h>

namespace heapwarden {

/// Outermost first: a thread takes locks only in this order. So does fork.
enum class Lock {
  Sweep,
  Findings,
  Threads,
  Stacks,
  Quarantine,
  Runs,
  Mappings,
  Pages,
  Memory,
  Count
};

void lock(Lock which);
bool tryLock(Lock which);
void unlock(Lock which);
void lockAll();
void unlockAll();

bool holdsLock();
/// From a signal handler: has the signal delivered again once this thread holds no lock.
void postponeSignal(const siginfo_t &info, ucontext_t &context);

class Locked {
public:
  explicit Locked(Lock which) : which(which) { lock(which); }
  Locked(const Locked &) = delete;
  ~Locked() { unlock(which); }

private:
  Lock which;
};

} // namespace heapwarden
