// The gate that this process runs under.
#pragma once

#include "runtime/platform/linux/system_call.h"

namespace heapwarden {

/// Says whether there is a gate.
bool findGate(char *const *environment);

/// Empty if this process may not know it.
const char *gateFolder();

/// A new, empty file that the gate will read.
File createRecordsFile();

} // namespace heapwarden
