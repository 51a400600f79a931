// Finds the release at which a leak's blocks were lost.
#pragma once

#include "tool/report/symbols/symbolizer.h"

namespace heapwarden::report {

/// `findings` are those of `records`, in order. A leak gets a `HolderReleased` event where a line
/// releases blocks, and most of what they still point to at that offset is never released.
void addLastHolders(std::vector<Finding> &findings, const Records &records, Symbolizer &symbols);

} // namespace heapwarden::report
