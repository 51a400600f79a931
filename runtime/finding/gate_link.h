// Finding the gate that this process runs under.
#pragma once

#include <climits>

namespace heapwarden {

/// Writes the gate's folder to `folder`, and says whether there is a gate.
bool findGate(char *const *environment, char (&folder)[PATH_MAX]);

} // namespace heapwarden
