// A program has no reason to release anything before exec, nor if it runs until its pipe breaks,
// and the optimiser drops a local that is not used again. So at such an end, a lost block that is
// the only one from its stack is no leak.
#pragma once

#include "runtime/heap/record.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

/// Counts lost blocks by the event that made them.
class LostBlockCounts {
public:
  void add(Record lost) {
    const uint32_t origin = lost[Record::origin];
    if (origin < counts.size() || counts.resize(origin + 1))
      counts[origin] += counts[origin] < 2;
  }

  /// For a block that was added.
  bool isLone(Record lost) const {
    const uint32_t origin = lost[Record::origin];
    return origin < counts.size() && counts[origin] == 1;
  }

private:
  Vector<uint8_t> counts;
};

} // namespace heapwarden
