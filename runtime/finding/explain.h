// Having the tool judge and print this process's findings.
#pragma once

#include <cstdint>

namespace heapwarden {

/// Prints the findings from `firstId` on, and says whether any of them is not suppressed.
bool explainFindingsFrom(uint32_t firstId);

/// Prints the rest and the summary, and says whether any finding at all is not suppressed.
bool explainAtEnd(bool hasCrashed = false);

/// Prints the last record of one type. `request` is the option of `heapwarden explain` that says
/// so.
void explainRequest(const char *request);

void forgetPrintedAfterFork();

} // namespace heapwarden
