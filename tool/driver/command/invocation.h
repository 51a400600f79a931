// The wrapper's own command line: its options, then any launchers, the compiler and its arguments.
#pragma once

#include "tool/driver/command/mode.h"
#include "tool/driver/command/words.h"

#include "llvm/Support/Error.h"

namespace heapwarden::driver {

struct WrapperOptions {
  Mode mode = Mode::Default;
  bool strict = false;
  bool verbose = false;
};

struct Invocation {
  WrapperOptions options;
  Words program;
  Words words;

  /// The command without heapwarden.
  Words bare() const {
    Words all = program;
    append(all, words);
    return all;
  }
};

llvm::Expected<Invocation> parseInvocation(llvm::ArrayRef<std::string> args);

} // namespace heapwarden::driver
