// The roots of the leak scan. They are found by subtraction, so that none is overlooked: all memory
// that the process has written, less the heap, the runtime's own, dead frames and dead threads.
#pragma once

#include "runtime/leak/live_stack.h"
#include "runtime/leak/touched_memory.h"
#include "runtime/os/stopped_threads.h"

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
  void visitLargeBlock(Range bytes, Visit visit) const;

  /// Ended threads' tables of thread-local storage, which glibc keeps for the next threads.
  const Vector<Address> &tlsTables() const { return cachedTlsTables; }

  bool ranOutOfMemory() const {
    return mappings.overflowed() || excluded.overflowed() || threads.overflowed() ||
           cachedTlsTables.overflowed();
  }

private:
  struct Thread {
    LiveStack stack;
    Address descriptor;
    /// Often a block that only the kernel points to.
    Address signalStack;
  };

  struct KnownMapping {
    Range pages;
    bool readable;
    bool shared;
    bool mayHoldRoots;
    /// It starts right after an inaccessible page, as a thread's stack does.
    bool followsGuard;
  };

  void noteMapping(const Mapping &mapping);
  void excludeDeadFrames(const Thread &thread);
  void excludeEndedThread(Range pages);
  void visitRegisters(Visit visit) const;
  void visitWritten(const KnownMapping &mapping, Range bytes, Visit visit) const;

  TouchedMemory touched;
  Vector<Thread> threads;
  Vector<KnownMapping> mappings;
  Range mainStack;
  /// In the order of their starts.
  Vector<Range> excluded;
  Vector<Address> cachedTlsTables;
};

} // namespace heapwarden
