// Recognises a finding again in another build. docs/gate.md states the rules.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

enum class Source : uint8_t {
  /// Shards of one commit: lines are comparable.
  Same,
  /// A baseline: lines have moved.
  Edited,
};

struct Matches {
  /// For each later finding, the earlier one that it is.
  std::vector<std::optional<unsigned>> earlierOf;
  /// For each earlier finding, whether it still occurs.
  std::vector<bool> occurs;
};

/// An earlier finding stands for one place only, so a second fault that looks the same is new.
Matches matchFindings(const std::vector<Finding> &earlier, const std::vector<Finding> &later,
                      Source source);

/// Gives each finding a distinct digest that holds no line number and no folder.
void setFingerprints(std::vector<Finding> &findings);

} // namespace heapwarden::report
