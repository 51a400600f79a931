// The commands that deal with sources and compilers. Each returns the process's status.
#pragma once

#include "llvm/ADT/ArrayRef.h"

namespace heapwarden {

/// `[--bounds] [--strict] [--verbose] COMPILER ARG...`
int wrapCommand(llvm::ArrayRef<const char *> args);

/// `[--bounds] FILE [-p BUILD_DIR] [-- FLAG...]`
int rewriteCommand(llvm::ArrayRef<const char *> args);

int helpCommand(llvm::ArrayRef<const char *> args);
int versionCommand(llvm::ArrayRef<const char *> args);

} // namespace heapwarden
