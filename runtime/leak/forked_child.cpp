#include "runtime/leak/forked_child.h"

#include "runtime/check/damage.h"
#include "runtime/heap/walk.h"
#include "runtime/leak/lone_blocks.h"
#include "runtime/leak/ownership.h"
#include "runtime/leak/references.h"

#include <bitset>

namespace heapwarden {
namespace {

/// The parts of the address space, one for each page of the page map's top table, that hold these
/// spans. Text and numbers point all over that table, and each page that is read costs a fault.
class Regions {
public:
  explicit Regions(const Vector<Span *> &spans) {
    for (const Span *span : spans)
      for (size_t index = span->pages.begin / bytes; index * bytes < span->pages.end; ++index)
        isUsed[index] = true;
  }

  bool operator()(Address pointer) const {
    return pointer / bytes < count && isUsed[pointer / bytes];
  }

private:
  static constexpr size_t count = sizeof pageMapLeaves / pageSize;
  static constexpr size_t bytes = (size_t{1} << addressBits) / count;
  std::bitset<count> isUsed;
};

} // namespace

ChangedHeap::ChangedHeap() {
  if (!isKnown)
    return;
  const TouchedMemory memory;
  for (const Range segment : heapSegments())
    isKnown &= memory.forEachUnsharedPage(segment, [this](Address page) {
      if (Span *span = spanAt(page); span && (spans.empty() || spans.back() != span))
        spans.push(span);
    });
  forEachMappedSpan([this](Span &span) { spans.push(&span); });
  std::ranges::sort(spans);
  spans.resize(std::unique(spans.begin(), spans.end()) - spans.begin());
  isKnown &= !spans.overflowed();
}

template <class Visit> void ChangedHeap::forEachBlock(Visit visit) const {
  for (Span *span : spans)
    forEachBlockIn(*span, visit);
}

void ChangedHeap::inspectChunks() const {
  forEachBlock([](const Block &block) { inspect(block); });
}

bool ChangedHeap::hasNoLeak(const LiveStack &own, const StoppedThreads &stopped,
                            const ScanRequest &request) const {
  const uint32_t since = request.since;
  size_t unreached = 0;
  forEachBlock([&](const Block &block) { unreached += isLeakCandidate(block.record, since); });
  if (unreached == 0)
    return true;

  constexpr size_t largestInheritedFollowed = 64 * kibibyte;
  const Roots roots(own, stopped);
  const Regions regions(spans);
  Vector<Range> pending;
  const auto reach = [&](Block &block) {
    if (block.record[Record::reached] || !std::ranges::binary_search(spans, block.span))
      return;
    const bool isOwn = isLeakCandidate(block.record, since);
    unreached -= isOwn;
    block.update(block.record.marked());
    if (isOwn || block.size <= largestInheritedFollowed)
      pending.push(block.bytes());
  };
  roots.visit([&](Range bytes) { forEachReference(bytes, reach, regions); });
  while (unreached && !pending.empty())
    forEachReferenceIn(pending.pop(), roots, reach, regions);
  LostBlockCounts lost;
  forEachBlock([&](Block &block) {
    if (block.record[Record::reached]) {
      block.update(block.record.unmarked());
    } else if (request.passesLoneBlocks && isLeakCandidate(block.record, since)) {
      // A second block from the same stack does not pass, and one such is enough.
      lost.add(block.record);
      unreached -= lost.isLone(block.record);
    }
  });
  return unreached == 0 && roots.areCertain() && !roots.ranOutOfMemory();
}

} // namespace heapwarden
