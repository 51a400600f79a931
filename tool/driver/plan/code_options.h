// The options that every checked compile gets, so that leaks and stacks are the same at every -O.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/process/compiler.h"

namespace heapwarden::driver {

/// These come first, so the user's own options override them.
Words codeOptionDefaults(const Compiler &compiler, const CompilerCommand &command);

/// These come last, and add what stacks need.
Words codeOptionOverrides(const Compiler &compiler, const CompilerCommand &command);

} // namespace heapwarden::driver
