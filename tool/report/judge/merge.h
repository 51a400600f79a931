// Makes one finding of each fault.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// Merges the findings of one run: repeats of a place, a cut stack with the whole one that it
/// starts, and one bad access that several checks saw.
void mergeRepeats(std::vector<Finding> &findings);

/// Adds the findings of another run of the same source, perhaps from another compiler.
void mergeShard(std::vector<Finding> &findings, std::vector<Finding> shard);

/// Puts errors first, by place, and then leaks, the largest first.
void sortFindings(std::vector<Finding> &findings);

} // namespace heapwarden::report
