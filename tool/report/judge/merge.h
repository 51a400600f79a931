// Makes one finding of each fault.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// Merges the findings of one run: repeats of a place, and a cut stack with the whole one that it
/// starts.
void mergeRepeats(std::vector<Finding> &findings);

/// Adds the findings of another run of the same source, perhaps from another compiler.
void mergeShard(std::vector<Finding> &findings, std::vector<Finding> shard);

/// Adds a crash, or counts it if one has the same signal and line.
void addCrash(std::vector<Crash> &crashes, Crash crash);

/// Folds a finding under the one that it follows, unless that would hide a new finding under a
/// known or a suppressed one. The statuses must be final.
void foldFollowers(std::vector<Finding> &findings);

/// Puts errors first, by place, and then leaks, the largest first.
void sortFindings(std::vector<Finding> &findings);

} // namespace heapwarden::report
