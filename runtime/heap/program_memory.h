// Where the program may keep pointers, apart from its blocks. It is found by subtraction, so that
// nothing is overlooked: all that the process has written, less the heap and the runtime's own.
// The leak scan and the quarantine's sweep both start from here.
#pragma once

#include "runtime/platform/linux/touched_memory.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

class ProgramMemory {
public:
  struct KnownMapping {
    Range pages;
    bool readable;
    bool shared;
    bool isFile;
    bool mayHoldPointers;
  };

  /// While other threads run, nothing may be done to the mappings but to list and read them.
  enum class OtherThreads : bool { Running, Stopped };
  explicit ProgramMemory(OtherThreads others);

  void exclude(Range bytes) { excluded.push(bytes); }
  /// Also leaves out the fake frames of the functions that once ran there.
  void excludeDeadStack(Range bytes) {
    exclude(bytes);
    deadStacks.push(bytes);
  }

  /// Is given words that may point to blocks.
  using Visit = FunctionRef<void(Range)>;
  void visit(Visit visit) const;

  /// The same for the pages of shared mappings that are not in this process's page table. They keep
  /// their contents there, but reading them is slow.
  void visitDormantPages(Visit visit) const;

  /// The same for a block in which the program may have protected or spared pages.
  void visitLargeBlock(Range bytes, Visit visit) const;

  /// Empty if they could not be listed.
  const Vector<KnownMapping> &mappings() const { return known; }
  Range mainStack() const { return mainStackPages; }
  const TouchedMemory &touchedMemory() const { return touched; }
  bool ranOutOfMemory() const { return known.overflowed() || excluded.overflowed(); }

private:
  void note(const Mapping &mapping);
  void excludeHeapAndRuntime();
  void visitWritten(const KnownMapping &mapping, Range bytes, Visit visit) const;

  OtherThreads others;
  TouchedMemory touched;
  Vector<KnownMapping> known;
  Range mainStackPages;
  Vector<Range> excluded;
  Vector<Range> deadStacks;
};

} // namespace heapwarden
