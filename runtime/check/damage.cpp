#include "runtime/check/damage.h"

#include "runtime/check/guard_pages.h"
#include "runtime/check/reported_writes.h"
#include "runtime/finding/finding.h"
#include "runtime/platform/linux/pages.h"

namespace heapwarden {
namespace {

uint32_t tagOf(const Block &block) { return eventWithId(block.record[Record::origin]).tag; }

/// A fenced block has room before its header, which serves as a longer front guard.
Range frontPadOf(const Block &block) {
  constexpr size_t mostBytes = 512;
  const Address start = block.user - Chunk::headBytes;
  if (block.span->kind != SpanKind::Fenced || !block.record.inUse())
    return {start, start};
  return {std::max(block.span->inner.begin, start - mostBytes), start};
}

Address firstDamageInPad(const Block &block) {
  const Range pad = frontPadOf(block);
  const auto *bytes = pointerTo<uint8_t>(pad.begin);
  const auto *found = std::find_if(bytes, bytes + pad.size(), [](const uint8_t &byte) {
    return byte != guardByte && !isReportedWrite(addressOf(&byte));
  });
  return addressOf(found) == pad.end ? 0 : addressOf(found);
}

/// The program may protect the pages of a page-aligned block, or keep them from a forked child.
bool isOutOfReach(const Block &block) {
  return block.user % pageSize == 0 &&
         !(isReadable(block.user) && isReadable(block.chunk().end - 1));
}

[[gnu::always_inline]] inline bool chunkIsIntact(const Block &block) {
  return block.record.inUse() ? block.chunk().frameIsIntact(tagOf(block))
                              : block.chunk().releasedIsIntact();
}

[[gnu::noinline]] bool largeIsIntact(const Block &block) {
  return block.span->sealed || isOutOfReach(block) ||
         (chunkIsIntact(block) && !firstDamageInPad(block));
}

bool isIntact(const Block &block) {
  return !block ||
         (block.span->kind == SpanKind::Run ? chunkIsIntact(block) : largeIsIntact(block));
}

/// Which parts of one chunk are damaged, apart from writes that were reported as they happened.
class Evidence {
public:
  explicit Evidence(const Block &block) : block(block), chunk(block.chunk()), tag(tagOf(block)) {}

  Address firstIn(Range bytes) const {
    for (Address at = bytes.begin; at < bytes.end; ++at)
      if (chunk.isDamagedAt(at, block.record.inUse(), tag) && !isReportedWrite(at))
        return at;
    return 0;
  }

  Address inHead() const { return firstIn({chunk.start(), chunk.user}); }
  Address inTail() const { return firstIn({chunk.user + chunk.size, chunk.end}); }
  bool atTop() const { return firstIn({chunk.start(), chunk.start() + Chunk::cookieBytes}); }
  bool atBottom() const { return firstIn({chunk.end - Chunk::cookieBytes, chunk.end}); }
  /// A write that comes out of the user data hits these bytes first.
  bool justAfterData() const {
    return firstIn({chunk.guard().begin, std::min(chunk.guard().begin + 4, chunk.end)});
  }
  bool justBeforeData() const { return firstIn({chunk.user - Chunk::frontGuardBytes, chunk.user}); }

  Address inReleasedData() const {
    const Address capEnd = std::min(chunk.user + Chunk::fillCap, chunk.end);
    const Address first = firstIn({chunk.user, capEnd});
    return first ? first : firstIn({std::max(capEnd, chunk.end - 32), chunk.end});
  }

private:
  const Block &block;
  Chunk chunk;
  uint32_t tag;
};

/// A damaged chunk may only have been in the way of its neighbour's overrun or underrun.
Block culpritFor(const Block &damaged) {
  Block culprit = damaged;
  for (Block block = damaged; Evidence(block).atTop();) {
    block = neighbourOf(block, Side::Before);
    if (!block || !Evidence(block).atBottom())
      break;
    if (Evidence(block).justAfterData())
      culprit = block;
  }
  const Evidence evidence(damaged);
  if (culprit.user == damaged.user && evidence.atBottom() && !evidence.justAfterData())
    if (const Block after = neighbourOf(damaged, Side::After);
        after && Evidence(after).atTop() && Evidence(after).justBeforeData())
      return after;
  return culprit;
}

void reportDamage(Kind kind, const Block &block, Address firstByte) {
  Finding finding(kind, block);
  finding.add(Field::Offset, firstByte - block.user);
  finding.add(Field::Access, Access::Write);
  finding.add(Field::SeenBy, SeenBy::GuardBytes);
  finding.add(Field::Watch, finding.allocated->stack->root->fingerprint);
  finding.drawn = &block;
  report(finding);
}

void accuse(const Block &culprit) {
  const Evidence evidence(culprit);
  if (!culprit.record.inUse()) {
    if (const Address first = firstDamagedByte(culprit))
      reportDamage(Kind::UseAfterFree, culprit, first);
    return;
  }
  if (const Address first = firstDamagedByte(culprit); first && first < culprit.user)
    reportDamage(Kind::Underrun, culprit, first);
  if (const Address first = evidence.inTail())
    reportDamage(Kind::Overrun, culprit, first);
}

/// Repairs the chunks that the culprit's write ran on into, so that they accuse nobody.
void repairTrampled(Block block, Side side) {
  const auto leaves = [side](const Block &at) {
    return side == Side::After ? Evidence(at).atBottom() : Evidence(at).atTop();
  };
  const auto enters = [side](const Block &at) {
    return side == Side::After ? Evidence(at).atTop() : Evidence(at).atBottom();
  };
  for (bool runsOn = leaves(block); runsOn;) {
    block = neighbourOf(block, side);
    if (!block || !enters(block))
      return;
    runsOn = leaves(block);
    repair(block);
  }
}

/// A write to a member of the element past the end can clear the guard bytes, and land in the next
/// header. One that comes back from that chunk's own data nearly always hits its front guard.
bool reportLeapInto(const Block &damaged) {
  constexpr size_t longestLeap = 64;
  const Evidence evidence(damaged);
  const Address landing = evidence.inHead();
  const Block before = neighbourOf(damaged, Side::Before);
  if (!landing || evidence.justBeforeData() || evidence.inTail() || !before.record.inUse() ||
      landing - before.bytes().end > longestLeap)
    return false;
  if (!(Evidence(before).inTail() && inspect(before)))
    reportDamage(Kind::Overrun, before, landing);
  repair(damaged);
  return true;
}

[[gnu::cold]] void investigate(const Block &damaged) {
  const Block culprit = culpritFor(damaged);
  if (culprit.user == damaged.user && reportLeapInto(damaged))
    return;
  accuse(culprit);
  repairTrampled(culprit, Side::After);
  if (Evidence(culprit).justBeforeData())
    repairTrampled(culprit, Side::Before);
  repair(culprit);
  if (!isIntact(damaged)) {
    accuse(damaged);
    repair(damaged);
  }
}

} // namespace

bool inspect(const Block &block) {
  if (isIntact(block))
    return false;
  investigate(block);
  return true;
}

bool claim(const Block &block) {
  if (!block.slot->replace(block.record, block.record.claimed()))
    return false;
  if (isIntact(block))
    return true;
  // The search for the culprit passes over a busy block.
  block.slot->store(block.record);
  investigate(block);
  return block.slot->replace(block.record, block.record.claimed());
}

Address firstDamagedByte(const Block &block) {
  const Evidence evidence(block);
  const bool inUse = block.record.inUse();
  for (const Address first : {firstDamageInPad(block), inUse ? 0 : evidence.inReleasedData(),
                              evidence.inHead(), evidence.inTail()})
    if (first)
      return first;
  return 0;
}

void repair(const Block &block) {
  const WatchPause pause(*block.span);
  takeReportedWrites({frontPadOf(block).begin, block.chunk().end});
  if (!block.record.inUse()) {
    block.chunk().writeReleased();
    return;
  }
  const Range pad = frontPadOf(block);
  memset(pointerTo(pad.begin), guardByte, pad.size());
  block.chunk().writeFrame(tagOf(block));
}

} // namespace heapwarden
