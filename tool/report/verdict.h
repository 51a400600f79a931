// The status table of docs/gate.md, and the summary line.
#pragma once

#include "tool/report/finding.h"

namespace heapwarden {

inline constexpr int findingsStatus = 23;
inline constexpr int noVerdictStatus = 125;

/// Why the runs cannot pass even without findings, a sentence each.
std::vector<std::string> doubtsOf(const Report &report);
int statusOf(const Report &report);

/// "2 findings (1 overrun, 1 leak); 40 bytes leaked; 3 known".
std::string findingsSummary(const Report &report);
/// The same, between the verdict and the number of processes.
std::string summaryOf(const Report &report);

} // namespace heapwarden
