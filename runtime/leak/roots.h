// The roots of the leak scan: registers, and the program's memory less dead frames and dead
// threads.
#pragma once

#include "runtime/heap/program_memory.h"
#include "runtime/leak/live_stack.h"
#include "runtime/platform/linux/stopped_threads.h"

namespace heapwarden {

/// Set in the child of a process with threads. Their stacks look like those of ended threads, but
/// the child may still use what lies there.
inline constinit bool hasLostThreadsToFork = false;

class Roots {
public:
  Roots(const LiveStack &own, const StoppedThreads &stopped);

  /// Is given words that may point to blocks.
  using Visit = FunctionRef<void(Range)>;
  void visit(Visit visit) const;

  /// The same for a block in which the program may have protected or spared pages.
  void visitLargeBlock(Range bytes, Visit visit) const { memory.visitLargeBlock(bytes, visit); }

  /// Ended threads' tables of thread-local storage, which glibc keeps for the next threads.
  const Vector<Address> &tlsTables() const { return cachedTlsTables; }

  bool ranOutOfMemory() const {
    return memory.ranOutOfMemory() || threads.overflowed() || cachedTlsTables.overflowed();
  }

private:
  struct Thread {
    LiveStack stack;
    Address descriptor;
    /// Often a block that only the kernel points to.
    Address signalStack;
  };

  void excludeDeadFrames(const Thread &thread);
  void excludeEndedThread(Range pages);
  void visitRegisters(Visit visit) const;

  ProgramMemory memory;
  Vector<Thread> threads;
  Vector<Address> cachedTlsTables;
};

} // namespace heapwarden
