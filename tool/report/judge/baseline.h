// Compares a run's findings with an earlier report. docs/gate.md states the rules.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

inline constexpr uint64_t defaultGrowthFactor = 10;

/// Marks the findings that `baseline` has as known, and lists its entries that are gone. A leak
/// stays new if it has grown to more than `growthFactor` times its blocks, and by a thousand or
/// more.
void compareWithBaseline(Report &report, const std::vector<Finding> &baseline,
                         uint64_t growthFactor);

} // namespace heapwarden::report
