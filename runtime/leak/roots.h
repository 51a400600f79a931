// The roots of the leak scan. They are found by subtraction, so that none is overlooked: all memory
// that the process has written, less the heap, the runtime's own, dead frames and dead threads.
#pragma once

#include "runtime/leak/live_stack.h"
#include "runtime/leak/touched_memory.h"
#include "runtime/os/stopped_threads.h"

namespace heapwarden {

class Roots {
public:
  Roots(const LiveStack &own, const StoppedThreads &stopped);

  struct Visitor {
    /// Words that may point to blocks.
    FunctionRef<void(Range)> references;
    /// An ended thread's table of thread-local storage, which glibc keeps for the next thread.
    FunctionRef<void(Address)> cachedTlsTable;
  };
  void visit(const Visitor &visitor) const;

  /// The same for a block that is large enough for the program to have protected or spared pages.
  void visitLargeBlock(Range bytes, FunctionRef<void(Range)> visit) const;

  bool ranOutOfMemory() const {
    return mappings.overflowed() || excluded.overflowed() || threads.overflowed();
  }

private:
  struct Thread {
    LiveStack stack;
    Address descriptor;
  };

  struct KnownMapping {
    Range pages;
    bool readable;
    bool shared;
    bool mayHoldRoots;
    bool isMainStack;
    /// It starts right after an inaccessible page, as a thread's stack does.
    bool followsGuard;
  };

  void noteMapping(const Mapping &mapping);
  void visitRegisters(const Visitor &visitor) const;
  void visitPiece(const KnownMapping &mapping, Range piece, const Visitor &visitor) const;
  Address findDescriptor(Range piece) const;
  Address firstLiveByte(const KnownMapping &mapping, Range piece, const Visitor &visitor) const;

  TouchedMemory touched;
  Vector<Thread> threads;
  Vector<KnownMapping> mappings;
  /// In address order.
  Vector<Range> excluded;
  bool knowsAllThreads;
};

} // namespace heapwarden
