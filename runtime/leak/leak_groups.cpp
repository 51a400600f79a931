#include "runtime/leak/leak_groups.h"

#include "runtime/check/release/last_holders.h"

namespace heapwarden {

Finding BlockTotals::asFinding(Kind kind, uint32_t origin) const {
  Finding finding(kind);
  finding.allocated = &eventWithId(origin);
  // The test that runs the scan need not be the one that made the blocks.
  finding.test = nullptr;
  finding.add(Field::Blocks, blocks);
  finding.add(Field::Bytes, bytes);
  return finding;
}

uint32_t LeakGroups::groupFor(uint32_t origin, uint32_t owner, uint32_t cycle, const Test *test) {
  // A report names no more tests than this for one finding.
  constexpr unsigned mostTests = 50;
  // A whole stack of the main thread names its test by itself.
  if (const Stack &stack = *eventWithId(origin).stack;
      !nameOf(test) && !stack.starter && !stack.isCut)
    test = nullptr;
  if (origin >= firstOfOrigin.size() && !firstOfOrigin.resize(origin + 1))
    return 0;
  uint32_t &first = firstOfOrigin[origin];
  unsigned tests = 0;
  for (uint32_t group = first; group; group = at(group).nextOfOrigin) {
    if (at(group).owner == owner && at(group).cycle == cycle && at(group).test == test)
      return group;
    tests += at(group).test != nullptr;
  }
  if (test && tests >= mostTests)
    return groupFor(origin, owner, cycle);
  if (!groups.push({origin, owner, cycle, owner ? at(owner).depth + 1 : 0, first, 0, test, {}}))
    return 0;
  return first = groups.size();
}

uint32_t LeakGroups::ownedBy(uint32_t owner, uint32_t origin) {
  // A list or a tree of any length makes one group, and a long chain of different owners a few.
  constexpr uint32_t deepest = 4;
  for (uint32_t above = owner; above && at(above).owner; above = at(above).owner)
    if (at(above).origin == origin)
      return above;
  return groupFor(origin, owner && at(owner).depth == deepest ? at(owner).owner : owner, 0);
}

void LeakGroups::count(uint32_t group, size_t bytes) {
  if (!group)
    return;
  ++at(group).totals.blocks;
  at(group).totals.bytes += bytes;
}

bool LeakGroups::report() {
  Vector<uint32_t> findingOfCycle;
  for (Group &group : groups) {
    Finding finding = group.totals.asFinding(Kind::Leak, group.origin);
    finding.test = group.test;
    if (group.owner)
      finding.add(Field::Owner, at(group.owner).finding);
    if (group.cycle &&
        (group.cycle < findingOfCycle.size() || findingOfCycle.resize(group.cycle + 1))) {
      uint32_t &first = findingOfCycle[group.cycle];
      first = first ? first : nextFindingId();
      finding.add(Field::Cycle, first);
    }
    if (const uint32_t cause = finding.allocated->causedBy; cause && cause < nextFindingId())
      finding.add(Field::CausedBy, cause);
    group.finding = heapwarden::report(finding);
  }
  if (!groups.empty())
    logLastHolders();
  return !groups.overflowed() && !firstOfOrigin.overflowed();
}

} // namespace heapwarden
