// The roots of the leak scan: registers, and the program's memory less dead frames and dead
// threads.
#pragma once

#include "runtime/heap/program_memory.h"
#include "runtime/leak/known_threads.h"
#include "runtime/leak/live_stack.h"
#include "runtime/platform/linux/stopped_threads.h"

namespace heapwarden {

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

  void forEachReturnAddress(FunctionRef<void(Address)> visit) const;

  /// Pages that no scan reads unless it is about to accuse a block.
  void visitDormantPages(Visit visit) const { memory.visitDormantPages(visit); }

  /// False if the C library is not as expected, so that some roots may be wrong.
  bool areCertain() const { return isLibraryKnown; }

  bool ranOutOfMemory() const {
    return memory.ranOutOfMemory() || threads.overflowed() || cachedTlsTables.overflowed();
  }

private:
  struct Thread {
    LiveStack stack;
    Address descriptor;
    /// Often a block that only the kernel points to.
    Range signalStack;
  };

  void excludeDeadFrames(const Thread &thread);
  void excludeEndedThread(const KnownThread &thread);
  void visitRegisters(Visit visit) const;

  ProgramMemory memory;
  Vector<Thread> threads;
  Vector<Address> cachedTlsTables;
  bool isLibraryKnown;
};

} // namespace heapwarden
