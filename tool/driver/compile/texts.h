// Preprocesses and rewrites a command's sources, and decides whether their accesses can be checked.
#pragma once

#include "tool/driver/compile/shortfalls.h"
#include "tool/driver/plan/steps.h"

namespace heapwarden::driver {

struct Texts {
  /// What to compile in place of each source; empty if the sources themselves are compiled.
  std::vector<std::string> checked;
  /// The same before it was rewritten; empty if nothing was.
  std::vector<std::string> unrewritten;
  Instrumentation instrumentation = Instrumentation::None;
  /// What the preprocessor said.
  std::string diagnostics;
};

/// `input` is the standard input, if a source is read from it.
Texts prepareTexts(const WrapperOptions &options, const Steps &steps,
                   std::optional<llvm::StringRef> input, Shortfalls &shortfalls);

} // namespace heapwarden::driver
