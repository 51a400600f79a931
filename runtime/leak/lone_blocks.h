// A program has no reason to release anything before exec, and the optimiser drops a local that is
// not used again. So at an exec, a lost block that is the only one from its stack may be no leak.
#pragma once

#include "runtime/event/event.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

enum class LoneBlocks { AreLeaks, PassUnlessRebuilt, Pass };

/// Counts lost blocks by the event that made them.
class LostBlockCounts {
public:
  explicit LostBlockCounts(LoneBlocks rule) : rule(rule) {}

  void add(Record lost) {
    const uint32_t origin = lost[Record::origin];
    if (origin < counts.size() || counts.resize(origin + 1))
      counts[origin] += counts[origin] < 2;
  }

  /// For a block that was added.
  bool passes(Record lost) const {
    const uint32_t origin = lost[Record::origin];
    return origin < counts.size() && counts[origin] == 1 &&
           (rule == LoneBlocks::Pass ||
            (rule == LoneBlocks::PassUnlessRebuilt && !eventWithId(origin).action.site));
  }

private:
  LoneBlocks rule;
  Vector<uint8_t> counts;
};

} // namespace heapwarden
