// The runtime's locks. A thread that holds one is never stopped or scanned from a signal handler:
// the handler postpones its signal until the last lock is released.
#pragma once

#include <cstdint>
#include <pthread.h>

namespace heapwarden {

/// Outermost first: a thread takes locks only in this order. So does fork.
enum class Lock { Findings, Threads, Stacks, Quarantine, Runs, Mappings, Pages, Memory, Count };

void lock(Lock which);
void unlock(Lock which);
void lockAll();
void unlockAll();

bool holdsLock();
/// From a signal handler: raises `signal` in this thread again once it holds no lock.
void postponeSignal(int signal);

class Locked {
public:
  explicit Locked(Lock which) : which(which) { lock(which); }
  Locked(const Locked &) = delete;
  ~Locked() { unlock(which); }

private:
  Lock which;
};

} // namespace heapwarden
