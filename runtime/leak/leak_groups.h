// Leaked blocks, grouped by the event that allocated them and by the group that owns them.
#pragma once

#include "runtime/finding/finding.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

struct BlockTotals {
  Finding asFinding(Kind kind, uint32_t origin) const;

  size_t blocks = 0;
  size_t bytes = 0;
};

/// A group is named by its index plus one; 0 is none.
class LeakGroups {
public:
  /// `test` is the one that allocated the block, if any.
  uint32_t direct(uint32_t origin, const Test *test) { return groupFor(origin, 0, 0, test); }
  uint32_t ownedBy(uint32_t owner, uint32_t origin);
  /// Cycles with the same lowest origin among their members are taken for repeats of one.
  uint32_t inCycle(uint32_t lowestOrigin, uint32_t origin, const Test *test) {
    return groupFor(origin, 0, lowestOrigin + 1, test);
  }

  void count(uint32_t group, size_t bytes);

  /// Returns false if memory ran out.
  bool report();

private:
  struct Group {
    uint32_t origin;
    uint32_t owner;
    uint32_t cycle;
    uint32_t depth;
    uint32_t nextOfOrigin;
    uint32_t finding;
    const Test *test;
    BlockTotals totals;
  };

  Group &at(uint32_t group) const { return groups[group - 1]; }
  uint32_t groupFor(uint32_t origin, uint32_t owner, uint32_t cycle, const Test *test = nullptr);

  Vector<Group> groups;
  Vector<uint32_t> firstOfOrigin;
};

} // namespace heapwarden
