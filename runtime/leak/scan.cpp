#include "runtime/leak/scan.h"

#include "runtime/check/damage.h"
#include "runtime/check/epoch.h"
#include "runtime/check/verify.h"
#include "runtime/finding/finding.h"
#include "runtime/heap/walk.h"
#include "runtime/leak/forked_child.h"
#include "runtime/leak/ownership.h"
#include "runtime/leak/references.h"

namespace heapwarden {
namespace {

/// Goes breadth first, so that the blocks to come are known early enough to be prefetched.
class Marker {
public:
  explicit Marker(const Roots &roots) : roots(roots) {}

  bool markFromRoots() {
    roots.visit(
        [this](Range bytes) { forEachReference(bytes, [this](Block &block) { reach(block); }); });
    while (!next->empty())
      advance();
    for (const Address table : roots.tlsTables())
      keepTlsTable(blockAt(table));
    return !levels[0].overflowed() && !levels[1].overflowed();
  }

private:
  static bool mark(Block &block) {
    if (block.record[Record::reached])
      return false;
    block.update(block.record.marked());
    return true;
  }

  [[gnu::always_inline]] void reach(Block &block) {
    if (mark(block))
      next->push(block.bytes());
  }

  void advance() {
    constexpr size_t lookAhead = 32;
    const Vector<Range> &level = *next;
    next = next == levels ? levels + 1 : levels;
    next->clear();
    for (const Range *bytes = level.begin(), *end = level.end(); bytes != end; ++bytes) {
      if (bytes + lookAhead < end)
        __builtin_prefetch(pointerTo(bytes[lookAhead].begin));
      forEachReferenceIn(*bytes, roots, [this](Block &block) { reach(block); });
    }
  }

  /// The table and its storage are glibc's, but what an ended thread left in them is lost.
  static void keepTlsTable(Block table) {
    if (table.record.inUse() && mark(table))
      forEachReference(table.bytes(), mark);
  }

  const Roots &roots;
  Vector<Range> levels[2];
  Vector<Range> *next = levels;
};

class ReachableList {
public:
  void add(const Block &block) {
    const uint32_t origin = block.record[Record::origin];
    if (origin >= totals.size() && !totals.resize(origin + 1))
      return;
    ++totals[origin].blocks;
    totals[origin].bytes += block.size;
  }

  void report() const {
    for (uint32_t origin = 0; origin < totals.size(); ++origin)
      if (totals[origin].blocks)
        heapwarden::report(totals[origin].asFinding(Kind::Reachable, origin));
  }

private:
  Vector<BlockTotals> totals;
};

bool anyBlockSince(uint32_t since) {
  bool found = false;
  forEachSpan([&](Span &span) {
    for (size_t index = 0; !found && index < span.slotCount; ++index) {
      const Record record = span.records[index].load();
      found = isLeakCandidate(record, since) || mayBeKeptByDelete(record, since);
    }
  });
  return found;
}

} // namespace

void inspectOwnChunks() {
  if (const ChangedHeap changed; changed)
    changed.inspectChunks();
  else
    inspectAllChunks();
}

protocol::LeakScan scanForLeaks(const LiveStack &own, const StoppedThreads &stopped,
                                const ScanRequest &request) {
  using protocol::LeakScan;
  const uint32_t since = request.since;
  if (const ChangedHeap changed;
      changed && !request.listsReachable && changed.hasNoLeak(own, stopped, request)) {
    changed.inspectChunks();
    return LeakScan::Done;
  }
  if (!anyBlockSince(since)) {
    inspectAllChunks();
    return LeakScan::Done;
  }
  const Roots roots(own, stopped);
  const bool marked =
      roots.areCertain() && !roots.ranOutOfMemory() && Marker(roots).markFromRoots();

  Ownership unreached(roots);
  ReachableList reachable;
  forEachBlock([&](Block &block) {
    inspect(block);
    if (block.record[Record::reached]) {
      block.update(block.record.unmarked());
      if (request.listsReachable && isLeakCandidate(block.record, since))
        reachable.add(block);
    } else if (marked && block.state() != State::Released) {
      unreached.add(block, since);
    }
  });
  const bool reported = marked && unreached.reportLeaks(request.passesLoneBlocks);
  reachable.report();
  if (!roots.areCertain())
    return LeakScan::UnknownLibrary;
  return reported ? LeakScan::Done : LeakScan::NoMemory;
}

} // namespace heapwarden
