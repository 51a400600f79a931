// Recognises functions that only hand a block on, such as `xmalloc`, `xfree` or a class's `create`.
// This runs for every finding, so it reads tokens and needs no header. A wrong answer only moves a
// finding's headline along its stack.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/DenseMap.h"

namespace heapwarden::report {

/// Whether the function around `line` returns the block that it gets there from `callee`, and has
/// no way to lose it first. `callee` need not be spelled on the line: it may be a hook or a macro.
bool returnsBlock(const SourceFile &file, unsigned line, llvm::StringRef callee);

/// Whether the function around `line` is short, and passes its `void *` parameter on there.
bool passesBlock(const SourceFile &file, unsigned line);

/// Judges each line of the source once.
class Wrappers {
public:
  /// Marks the frames of an allocation or a release that are in wrappers.
  void mark(Event &event, Role role);

private:
  llvm::DenseMap<std::tuple<llvm::StringRef, unsigned, llvm::StringRef>, bool> judged;
};

} // namespace heapwarden::report
