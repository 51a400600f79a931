// What the wrapper itself says, as distinct from the compiler.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

namespace heapwarden::driver {

/// The status for heapwarden's own bad input.
constexpr int badInputStatus = 125;
/// The status of a refusal under --strict, which is that of a failed compile.
constexpr int refusedStatus = 1;

/// One write a line, so that parallel jobs do not interleave.
inline void say(const llvm::Twine &text) { llvm::errs() << ("heapwarden: " + text + "\n").str(); }

inline int fail(const llvm::Twine &text, int status = badInputStatus) {
  say("error: " + text);
  return status;
}

} // namespace heapwarden::driver
