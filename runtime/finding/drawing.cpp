#include "runtime/finding/drawing.h"

#include "runtime/finding/event_records.h"
#include "runtime/finding/finding.h"
#include "runtime/platform/linux/pages.h"

#include <cstdio>

namespace heapwarden {
namespace {

constexpr size_t mostBytesShown = 20;
constexpr size_t mostDataShown = 12;

class Drawing {
public:
  Drawing(const Block &block, Text &text)
      : block(block), chunk(block.chunk()), text(text),
        tag(eventWithId(block.record[Record::origin]).tag) {}

  /// Draws the next field. A long one is shown from its first damaged byte.
  void field(const char *name, size_t bytes, size_t mostShown, const char *note = "") {
    if (bytes == 0)
      return;
    const Range range{next, next + bytes};
    next = range.end;
    const Address damage = firstDamageIn(range);
    const int indent = 33;
    text.format("%+7ld | %-13s |%7zu |", static_cast<long>(range.begin - block.user), name, bytes);
    if (damage != range.end)
      mostShown = std::max<size_t>(mostShown, 8);
    const Address first = damage != range.end && bytes > mostShown ? damage : range.begin;
    const Range shown{first, isReadable(first) ? std::min(range.end, first + mostShown) : first};
    text.append(first == range.begin ? "" : " ..");
    for (Address at = shown.begin; at < shown.end; ++at)
      text.format(" %02x", *pointerTo<uint8_t>(at));
    text.append(!shown.empty() && shown.end < range.end ? " .." : "");
    if (*note && damage == range.end)
      text.format("%s%s", shown.empty() ? " " : "  ", note);
    text.append("\n");
    if (damage == range.end)
      return;
    text.format("%*s", first == range.begin ? indent : indent + 3, "");
    for (Address at = shown.begin; at < shown.end && firstDamageIn({at, shown.end}) != shown.end;
         ++at)
      text.append(isDamagedAt(at) ? " ^^" : "   ");
    text.append("\n");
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
  Text &text;
  uint32_t tag;
  Address next = chunk.start();
};

} // namespace

void drawChunk(const Block &block, UserData userData, Text &text) {
  const Chunk chunk = block.chunk();
  const Event &origin = eventWithId(block.record[Record::origin]);
  const bool inUse = block.record.inUse();
  const char *servedBy = nameOf(origin.call->action.form());
  char cookieNote[48];
  char headerNote[64];
  snprintf(cookieNote, sizeof cookieNote, "%zu bytes, %s", chunk.bytes(),
           inUse ? "in use" : "released");
  snprintf(headerNote, sizeof headerNote, "stack, form %s, size %zu",
           servedBy ? servedBy : "unknown", block.size);
  const size_t countBytes = arrayShapeOf(block).value_or(ArrayShape{}).countBytes;

  text.append(" offset | field         |  bytes | contents\n");
  Drawing drawing(block, text);
  drawing.field("top cookie", Chunk::cookieBytes, mostBytesShown, cookieNote);
  drawing.field("debug header", Chunk::debugHeaderBytes, 0, inUse ? headerNote : "");
  drawing.field("front guard", Chunk::frontGuardBytes, mostBytesShown);
  drawing.field("array count", countBytes, userData == UserData::Shown ? mostDataShown : 0);
  drawing.field("user data", block.size - countBytes,
                userData == UserData::Shown ? mostDataShown : 0);
  drawing.field("guard bytes", chunk.guard().size(), mostBytesShown);
  drawing.field("bottom cookie", chunk.hasBottomCookie ? Chunk::cookieBytes : 0, mostBytesShown);
  if (block.span->kind == SpanKind::Fenced)
    text.format("%+7ld | guard page    |%7zu |\n",
                static_cast<long>(block.span->limit - block.user), pageSize);
}

} // namespace heapwarden
