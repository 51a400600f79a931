#include "runtime/finding/drawing.h"

#include "runtime/finding/event_records.h"
#include "runtime/finding/finding.h"
#include "runtime/platform/linux/pages.h"

namespace heapwarden {
namespace {

using protocol::ChunkFacts;
using protocol::ChunkPart;
using protocol::PartFacts;

constexpr size_t mostDataShown = 12;
constexpr size_t leastDamageShown = 8;

/// Reads a chunk's parts, one after another.
class PartReader {
public:
  PartReader(const Block &block, ChunkFacts &facts)
      : block(block), chunk(block.chunk()), facts(facts),
        tag(eventWithId(block.record[Record::origin]).tag) {}

  /// A long part is shown from its first damaged byte.
  void read(ChunkPart part, size_t bytes, size_t mostShown = PartFacts::mostShown) {
    const Range range{next, next + bytes};
    next = range.end;
    const Address damage = firstDamageIn(range);
    if (damage != range.end)
      mostShown = std::max(mostShown, leastDamageShown);
    const Address first = damage != range.end && bytes > mostShown ? damage : range.begin;
    PartFacts &into = facts.parts[static_cast<size_t>(part)];
    into = {static_cast<int64_t>(range.begin - block.user), bytes, first - range.begin};
    for (Address at = first; at < std::min(range.end, first + mostShown) && isReadable(first);
         ++at) {
      into.damaged |= uint32_t{damage != range.end && isDamagedAt(at)} << into.shownCount;
      into.shown[into.shownCount++] = *pointerTo<uint8_t>(at);
    }
  }

private:
  bool isDamagedAt(Address at) const { return chunk.isDamagedAt(at, block.record.inUse(), tag); }

  Address firstDamageIn(Range range) const {
    const Address end = std::min(range.end, range.begin + Chunk::fillCap);
    for (Address at = range.begin; at < end && !block.span->sealed; ++at)
      if (isDamagedAt(at))
        return at;
    return range.end;
  }

  const Block &block;
  Chunk chunk;
  ChunkFacts &facts;
  uint32_t tag;
  Address next = chunk.start();
};

} // namespace

ChunkFacts chunkFactsOf(const Block &block, UserData userData) {
  const Chunk chunk = block.chunk();
  const char *servedBy = nameOf(eventWithId(block.record[Record::origin]).call->action.form());
  const size_t countBytes = arrayShapeOf(block).value_or(ArrayShape{}).countBytes;
  const size_t dataShown = userData == UserData::Shown ? mostDataShown : 0;

  ChunkFacts facts = {
      chunk.bytes(), block.size, block.record.inUse(), servedBy ? servedBy : "unknown", {}};
  PartReader parts(block, facts);
  parts.read(ChunkPart::TopCookie, Chunk::cookieBytes);
  parts.read(ChunkPart::DebugHeader, Chunk::debugHeaderBytes, 0);
  parts.read(ChunkPart::FrontGuard, Chunk::frontGuardBytes);
  parts.read(ChunkPart::ArrayCount, countBytes, dataShown);
  parts.read(ChunkPart::UserData, block.size - countBytes, dataShown);
  parts.read(ChunkPart::GuardBytes, chunk.guard().size());
  parts.read(ChunkPart::BottomCookie, chunk.hasBottomCookie ? Chunk::cookieBytes : 0);
  if (block.span->kind == SpanKind::Fenced)
    facts.parts[static_cast<size_t>(ChunkPart::GuardPage)] = {
        static_cast<int64_t>(block.span->limit - block.user), pageSize};
  return facts;
}

void addChunk(LogRecord &record, const Block &block) {
  const ChunkFacts facts = chunkFactsOf(block, UserData::Hidden);
  Text json;
  for (const PartFacts &part : facts.parts) {
    json.format("%c[%" PRId64 ",%" PRIu64 ",%" PRIu64 ",%u", &part == facts.parts ? '[' : ',',
                part.offset, part.bytes, part.skipped, part.damaged);
    for (const uint8_t byte : std::span(part.shown, part.shownCount))
      json.format(",%u", byte);
    json.append("]");
  }
  json.append("]");
  if (json.overflowed())
    return;
  record.addRaw(Field::Chunk, json.view());
  record.add(Field::ChunkBytes, static_cast<int64_t>(facts.bytes));
  record.addRaw(Field::InUse, facts.inUse ? "true" : "false");
  record.add(Field::Form, facts.form);
}

} // namespace heapwarden
