// Warnings differ once macros are expanded, hooks inserted and accesses instrumented. So the user
// hears the original command instead, and these tell how much of it has to run.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/process/compiler.h"

namespace heapwarden::driver {

/// Whether the command may fail on a warning that only the original source provokes.
bool failsOnLostWarnings(const CompilerCommand &command);

/// Whether there are warnings in `diagnostics`, and all are of kinds that -fsyntax-only gives too.
bool areFrontEndWarnings(Family family, llvm::StringRef diagnostics);

} // namespace heapwarden::driver
