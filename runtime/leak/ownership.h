// Who owns whom among the blocks that no root reaches.
#pragma once

#include "runtime/check/epoch.h"
#include "runtime/leak/leak_groups.h"
#include "runtime/leak/roots.h"

namespace heapwarden {

inline bool isLeakCandidate(Record record, uint32_t since) {
  return record[Record::state] == State::Live && record[Record::epoch] >= since &&
         record[Record::epoch] < leakedEpoch;
}

/// Its delete-expression has begun, so a class's own operator delete may have kept it. Such a block
/// has no epoch.
inline bool mayBeKeptByDelete(Record record, uint32_t since) {
  return record[Record::state] == State::Releasing && since == 0;
}

class Ownership {
public:
  explicit Ownership(const Roots &roots) : roots(roots) {}

  void add(const Block &unreached, uint32_t since);

  /// Returns false if memory ran out.
  bool reportLeaks(bool passesLoneBlocks);

private:
  enum class Status : uint8_t {
    /// It is being allocated or released, or is ignored: it keeps what it points to.
    Root,
    /// Kept by a root.
    Settled,
    /// Allocated before the mark, or reported already: no concern of this scan's.
    Earlier,
    Unowned,
    /// Another leaked block points to it.
    Owned,
    /// Passed in the search for cycles.
    Visited,
    /// Reached from the cycle in hand, and then found to be part of it.
    UnderCycle,
    InCycle,
    Grouped,
  };

  struct Node {
    Range bytes;
    RecordSlot *slot;
    Record record;
    uint32_t group;
    Status status;
  };

  struct Edge {
    uint32_t owned;
    uint32_t owner;
  };

  bool isDeleteOver(const Event &release);
  template <class Visit> void forEachOwned(uint32_t owner, Visit visit);
  template <class Enter> void flood(uint32_t start, Enter enter);
  /// Before any block is accused, looks where pointers seldom are.
  void seekUnusualReferences();
  void settleKept();
  void passLoneBlocks();
  void assign(uint32_t node, uint32_t group);
  void groupOwnedBy(uint32_t start);
  void groupCycles();
  void groupCycleAt(uint32_t start);

  const Roots &roots;
  Vector<Node> nodes;
  Vector<uint32_t> pending;
  LeakGroups groups;
  /// Sorted; filled when first needed.
  Vector<Address> liveReturnAddresses;
  bool hasReturnAddresses = false;
  // For the search for cycles.
  Vector<uint32_t> starts;
  Vector<Edge> edges;
  Vector<uint32_t> members;
};

} // namespace heapwarden
