// The tool's commands. Each takes the arguments after its own word, prints its own errors and its
// own `--help`, and returns the tool's status.
#pragma once

#include "llvm/ADT/ArrayRef.h"

namespace heapwarden::cli {

/// A compiler command, which has no word of its own.
int wrapCommand(llvm::ArrayRef<const char *> args);
int rewriteCommand(llvm::ArrayRef<const char *> args);
int runCommand(llvm::ArrayRef<const char *> args);
int reportCommand(llvm::ArrayRef<const char *> args);
int fixCommand(llvm::ArrayRef<const char *> args);
int explainCommand(llvm::ArrayRef<const char *> args);
int helpCommand(llvm::ArrayRef<const char *> args);
int versionCommand(llvm::ArrayRef<const char *> args);

} // namespace heapwarden::cli
