// Decides what becomes of a compiler command: left alone, linked with the runtime, or rewritten.
#pragma once

#include "tool/driver/command/invocation.h"

namespace heapwarden::driver {

/// Returns the command's status, unless the process becomes the compiler.
int wrap(const Invocation &invocation);

} // namespace heapwarden::driver
