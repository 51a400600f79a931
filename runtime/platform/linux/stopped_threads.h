// Stopping all other threads by a signal, which needs no ptrace.
#pragma once

#include "runtime/platform/linux/signal_set.h"
#include "runtime/platform/vector.h"

#include <ucontext.h>

namespace heapwarden {

struct StoppedThread {
  int id = 0;
  /// Null for a thread that did not stop.
  const ucontext_t *context = nullptr;
  /// Its pthread_t.
  Address descriptor = 0;
  /// The system call that /proc showed it to be waiting in, or -1, and how it had made that call.
  long waitingIn = -1;
  CallArguments arguments = {};
  Address sp = 0;
};

/// The stack pointer of an interrupted function's caller, or of one further out; 0 if it cannot be
/// found. The layer that can unwind sets this.
using FindCaller = Address (*)(const ucontext_t &context, int frames);
inline constinit FindCaller stackPointerOfCaller = nullptr;

/// A stop repeats a sleep that it has interrupted. Before a handler of the program's runs, this
/// takes that back: the program may be waiting for that very signal.
void undoRepeatedCall(ucontext_t &context);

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
  SignalSet blockedBefore = 0;
};

} // namespace heapwarden
