// Makes one output from rewritten sources, with the diagnostics and status of the original command.
#pragma once

#include "tool/driver/compiler.h"
#include "tool/driver/compiler_command.h"
#include "tool/driver/invocation.h"

namespace heapwarden {

/// `command` has one output and at least one source or module. Returns the status.
int buildChecked(const WrapperOptions &options, const Compiler &compiler,
                 const CompilerCommand &command);

} // namespace heapwarden
