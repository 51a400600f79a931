#include "runtime/leak/ownership.h"

#include "runtime/heap/walk.h"
#include "runtime/leak/immortal_strings.h"
#include "runtime/leak/lone_blocks.h"
#include "runtime/leak/references.h"
#include "runtime/platform/linux/epoll_data.h"

#include <utility>

namespace heapwarden {
namespace {

// While ownership is worked out, a node's record holds its index in place of its two events.
Record standInFor(Record record, uint32_t index) {
  return record.marked()
      .with(Record::origin, index >> eventIdBits)
      .with(Record::release, index % (1U << eventIdBits));
}

uint32_t indexIn(Record standIn) {
  return standIn[Record::origin] << eventIdBits | standIn[Record::release];
}

} // namespace

/// While the destructor runs, the function with the expression has yet to return to its caller.
bool Ownership::isDeleteOver(const Event &release) {
  if (!std::exchange(hasReturnAddresses, true)) {
    roots.forEachReturnAddress([this](Address pc) { liveReturnAddresses.push(pc); });
    std::ranges::sort(liveReturnAddresses);
  }
  const std::span<const Step> steps = std::as_const(*release.stack).steps();
  return steps.size() > 1 && !liveReturnAddresses.overflowed() &&
         !std::ranges::binary_search(liveReturnAddresses, steps[1].pc & ~Stack::staleBit);
}

void Ownership::add(const Block &unreached, uint32_t since) {
  const Record record = unreached.record;
  Status status = Status::Earlier;
  if (isLeakCandidate(record, since) ||
      (mayBeKeptByDelete(record, since) && isDeleteOver(eventWithId(record[Record::release]))))
    status = Status::Unowned;
  else if (unreached.state() != State::Live || record[Record::epoch] == ignoredEpoch)
    status = Status::Root;
  nodes.push({unreached.bytes(), unreached.slot, record, 0, status});
}

template <class Visit> void Ownership::forEachOwned(uint32_t owner, Visit visit) {
  forEachReferenceIn<Stride::Both>(nodes[owner].bytes, roots, [&](const Block &block) {
    if (block.record[Record::reached] && indexIn(block.record) != owner)
      visit(indexIn(block.record));
  });
}

/// `enter(owner, owned)` says whether to go on through `owned`.
template <class Enter> void Ownership::flood(uint32_t start, Enter enter) {
  for (pending.push(start); !pending.empty();) {
    const uint32_t owner = pending.pop();
    forEachOwned(owner, [&](uint32_t owned) {
      if (enter(owner, owned))
        pending.push(owned);
    });
  }
}

void Ownership::seekUnusualReferences() {
  const auto keep = [this](const Block &block) {
    if (block.record[Record::reached] && nodes[indexIn(block.record)].status != Status::Settled)
      nodes[indexIn(block.record)].status = Status::Root;
  };
  for (Node &node : nodes)
    if (node.status == Status::Unowned && isImmortalPythonString(node.bytes))
      node.status = Status::Root;
  forEachEpollDatum([&](Address datum) { followReference(datum, keep); });
  roots.visit([&](Range bytes) { forEachReference<Stride::Unaligned>(bytes, keep); });
  roots.visitDormantPages([&](Range bytes) { forEachReference<Stride::Both>(bytes, keep); });
  forEachBlock([&](const Block &block) {
    if (block.record.inUse() && !block.record[Record::reached])
      forEachReferenceIn<Stride::Unaligned>(block.bytes(), roots, keep);
  });
}

void Ownership::settleKept() {
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].status != Status::Root)
      continue;
    nodes[index].status = Status::Settled;
    flood(index, [this](uint32_t, uint32_t owned) {
      return std::exchange(nodes[owned].status, Status::Settled) != Status::Settled;
    });
  }
}

void Ownership::passLoneBlocks() {
  LostBlockCounts lost;
  for (const Node &node : nodes)
    if (node.status == Status::Unowned)
      lost.add(node.record);
  for (Node &node : nodes)
    if (node.status == Status::Unowned && lost.isLone(node.record))
      node.status = Status::Root;
  settleKept();
}

void Ownership::assign(uint32_t node, uint32_t group) {
  nodes[node].status = Status::Grouped;
  nodes[node].group = group;
  groups.count(group, nodes[node].bytes.size());
}

void Ownership::groupOwnedBy(uint32_t start) {
  flood(start, [this](uint32_t owner, uint32_t owned) {
    const Node &node = nodes[owned];
    if (node.status == Status::Settled || node.status == Status::Earlier ||
        node.status == Status::Grouped)
      return false;
    assign(owned, groups.ownedBy(nodes[owner].group, node.record[Record::origin]));
    return true;
  });
}

/// `start` lies in a cycle that nothing else owns. Its members are those that lead back to it.
void Ownership::groupCycleAt(uint32_t start) {
  edges.clear();
  members.clear();
  nodes[start].status = Status::UnderCycle;
  flood(start, [&](uint32_t owner, uint32_t owned) {
    Status &status = nodes[owned].status;
    if (status != Status::Visited && status != Status::UnderCycle)
      return false;
    edges.push({owned, owner});
    return std::exchange(status, Status::UnderCycle) == Status::Visited;
  });
  std::ranges::sort(edges, {}, &Edge::owned);

  uint32_t lowestOrigin = UINT32_MAX;
  nodes[start].status = Status::InCycle;
  members.push(start);
  for (size_t next = 0; next < members.size();) {
    const uint32_t member = members[next++];
    lowestOrigin = std::min(lowestOrigin, nodes[member].record[Record::origin]);
    for (const Edge &edge : std::ranges::equal_range(edges, member, {}, &Edge::owned))
      if (std::exchange(nodes[edge.owner].status, Status::InCycle) != Status::InCycle)
        members.push(edge.owner);
  }
  for (const uint32_t member : members)
    assign(member, groups.inCycle(lowestOrigin, nodes[member].record[Record::origin],
                                  testOfEpoch(nodes[member].record[Record::epoch])));
  for (const uint32_t member : members)
    groupOwnedBy(member);
}

/// Of searches started one after another, a later start is never reached from an earlier one. So
/// in reverse order, each start that is still without a group has no owner outside its own cycle.
void Ownership::groupCycles() {
  const auto visit = [this](uint32_t, uint32_t owned) {
    if (nodes[owned].status != Status::Owned)
      return false;
    nodes[owned].status = Status::Visited;
    return true;
  };
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    if (visit(index, index)) {
      starts.push(index);
      flood(index, visit);
    }
  }
  while (!starts.empty())
    if (const uint32_t start = starts.pop(); nodes[start].status == Status::Visited)
      groupCycleAt(start);
}

bool Ownership::reportLeaks(bool passesLoneBlocks) {
  if (nodes.overflowed())
    return false;
  for (uint32_t index = 0; index < nodes.size(); ++index)
    nodes[index].slot->store(standInFor(nodes[index].record, index));

  settleKept();
  if (std::ranges::find(nodes, Status::Unowned, &Node::status) != nodes.end()) {
    seekUnusualReferences();
    settleKept();
  }
  for (uint32_t index = 0; index < nodes.size(); ++index)
    if (nodes[index].status != Status::Settled && nodes[index].status != Status::Earlier)
      forEachOwned(index, [this](uint32_t owned) {
        if (nodes[owned].status == Status::Unowned)
          nodes[owned].status = Status::Owned;
      });
  if (passesLoneBlocks)
    passLoneBlocks();
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].status == Status::Unowned) {
      assign(index, groups.direct(nodes[index].record[Record::origin],
                                  testOfEpoch(nodes[index].record[Record::epoch])));
      groupOwnedBy(index);
    }
  }
  // One dropped pointer is enough to lose a cycle.
  if (!passesLoneBlocks)
    groupCycles();

  for (const Node &node : nodes)
    node.slot->store(node.status == Status::Grouped ? node.record.revived(leakedEpoch)
                                                    : node.record);
  return !pending.overflowed() && !starts.overflowed() && !edges.overflowed() &&
         !members.overflowed() && groups.report();
}

} // namespace heapwarden
