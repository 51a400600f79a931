#include "runtime/heap/block.h"

namespace heapwarden {

Block neighbourOf(Block block, Side side) {
  constexpr unsigned mostEmptySlots = 1024;
  for (unsigned slots = 0; slots < mostEmptySlots && block.span->kind != SpanKind::Fenced;
       ++slots) {
    Span &span = *block.span;
    const size_t index = block.index();
    if (side == Side::Before ? index > 0 : index + 1 < span.slotCount) {
      block = Block(span,
                    side == Side::Before ? std::min<size_t>(index, span.slotCount) - 1 : index + 1);
    } else if (Span *other = spanAt(side == Side::Before ? span.pages.begin - 1 : span.pages.end);
               other && other->kind != SpanKind::Fenced) {
      block = Block(*other, side == Side::Before ? other->slotCount - 1 : 0);
    } else {
      break;
    }
    if (block)
      return block;
  }
  return {};
}

} // namespace heapwarden
