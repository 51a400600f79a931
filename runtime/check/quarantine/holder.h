#pragma once

#include "runtime/finding/finding.h"

namespace heapwarden {

/// The C library's globals, and the runtime's, keep pointers that the program never uses.
bool isProgramsModule(const Module &module);

/// Adds to a new finding about a released block the global, or else the block in use, that still
/// points to it.
void addHolder(Finding &finding, const Block &released);

} // namespace heapwarden
