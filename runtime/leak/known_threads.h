// What the wrappers of the thread calls have seen. The leak scan goes by this, and not by glibc's
// private data, whose layout changes from one version to the next.
#pragma once

#include "runtime/base/address.h"
#include "runtime/base/function_ref.h"

#include <pthread.h>

namespace heapwarden {

struct Event;

/// What a thread is started with.
struct ThreadStart {
  void *routine = nullptr;
  void *argument = nullptr;
  /// The id of the event of the call that starts it.
  uint32_t starter = 0;
  bool isDetached = false;
  /// The program supplied the stack, so that memory is its own again when the thread has ended.
  bool hasSuppliedStack = false;
  /// How much larger its stack is than the program asked for.
  size_t addedStackBytes = 0;
};

/// Outlives its thread, until another thread has the same descriptor.
struct KnownThread {
  ThreadStart start;
  /// Tells this thread from later ones that are given the same entry or descriptor.
  uint64_t serial = 0;
  /// Its pthread_t; 0 until that is known.
  Address descriptor = 0;
  Range stack;
  /// A join may still ask for its result.
  bool isJoinable = false;
  /// It has returned from its routine, or left it otherwise. It may still be running destructors.
  bool hasEnded = false;
  /// Passes on with the entry.
  Address signalStack = 0;
  KnownThread *previous = nullptr;
  KnownThread *next = nullptr;
};

/// An entry for a thread that is about to be created, or null for want of memory.
KnownThread *expectThread(const ThreadStart &start);
/// For the creator. `created` is read only if the thread has not started, which could free it.
void noteThreadCreated(KnownThread &thread, uint64_t serial, const pthread_t *created);
void noteThreadNotCreated(KnownThread &thread);
/// For the thread itself.
void noteThreadStarted(KnownThread &thread, Range stack);

/// Runs a join or a detach, which returns 0 if the thread's result is no longer kept.
int giveUpResult(pthread_t descriptor, FunctionRef<int()> call);

// These need the other threads to be stopped, or Lock::Threads.
const KnownThread *knownThread(Address descriptor);
void forEachKnownThread(FunctionRef<void(const KnownThread &)> visit);

} // namespace heapwarden
