// Stopping all other threads by a signal, which needs no ptrace.
#pragma once

#include "runtime/platform/vector.h"

#include <ucontext.h>

namespace heapwarden {

struct StoppedThread {
  int id = 0;
  /// Null for a thread that did not stop.
  const ucontext_t *context = nullptr;
  Address threadPointer = 0;
  /// The system call that it was waiting in, or -1, and where.
  long waitingIn = -1;
  Address waitingAt = 0;
};

inline Address threadPointer() { return addressOf(__builtin_thread_pointer()); }

/// While one of these exists, no other thread runs and none holds a lock of the runtime.
class StoppedThreads {
public:
  StoppedThreads();
  StoppedThreads(const StoppedThreads &) = delete;
  ~StoppedThreads();

  const LastingVector<StoppedThread> &others() const;
  /// False if a thread may be running whose registers and stack are unknown.
  bool complete() const { return allStopped; }

  /// In a forked child, where the thread that was stopping the others does not exist.
  static void resetAfterFork();

private:
  bool allStopped = true;
  uint64_t blockedBefore = 0;
};

} // namespace heapwarden
