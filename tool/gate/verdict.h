// The status table of docs/gate.md, and the summary line.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::gate {

report::Verdict verdictOf(const report::Report &report);

/// "2 findings (1 overrun, 1 leak); 40 bytes leaked; 3 known".
std::string findingsSummary(const report::Report &report);

} // namespace heapwarden::gate
