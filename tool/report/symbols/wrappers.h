// Recognises functions that only hand a block on, such as `xmalloc`, `xfree` or a class's `create`.
// A wrong answer only moves a finding's headline along its stack.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/DenseMap.h"

namespace heapwarden::report {

/// How a block gets from a function to its caller.
enum class Handover : uint8_t { None, Result, Parameter };

/// How the function around `line` hands on the block that it gets there from `callee`. None if it
/// keeps the block, or has a way to lose it first.
Handover handoverAt(const SourceFile &file, unsigned line, llvm::StringRef callee,
                    Handover fromCallee = Handover::Result);

/// Whether the function around `line` is short, and passes its `void *` parameter on there.
bool passesBlock(const SourceFile &file, unsigned line);

/// Judges each line of the source once.
class Wrappers {
public:
  /// Marks the frames of an allocation or a release that are in wrappers.
  void mark(Event &event, Role role);

private:
  /// By file, line, callee, and whether for an allocation: a call of `realloc` plays both roles.
  llvm::DenseMap<std::tuple<llvm::StringRef, unsigned, llvm::StringRef, unsigned>, Handover> judged;
};

} // namespace heapwarden::report
