// Makes one output from rewritten sources, with the diagnostics and status of the original command.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/command/invocation.h"
#include "tool/driver/process/compiler.h"

namespace heapwarden::driver {

/// `command` has one output, and makes code. Returns the status.
int buildChecked(const WrapperOptions &options, const Compiler &compiler,
                 const CompilerCommand &command);

} // namespace heapwarden::driver
