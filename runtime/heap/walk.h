// Walking over the whole heap. The caller sees to it that no other thread changes its spans.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/page_heap.h"

namespace heapwarden {

/// The heap's spans in address order, free ones too, and then the mappings.
template <class Visit> void forEachSpan(Visit visit) {
  for (const Range segment : heapSegments()) {
    for (Address at = segment.begin; at < segment.end;) {
      // A free span that covers two adjoining segments is entered only where it starts and ends.
      Span *span = spanAt(at);
      if (span && span->pages.begin == at)
        visit(*span);
      at = span ? span->pages.end : at + pageSize;
    }
  }
  forEachMappedSpan(visit);
}

/// Every slot that is not unused.
template <class Visit> void forEachBlockIn(Span &span, Visit &visit) {
  for (size_t index = 0, count = span.slotCount; index < count; ++index)
    if (Block block(span, index); block.state() != State::Unused)
      visit(block);
}

template <class Visit> void forEachBlock(Visit visit) {
  forEachSpan([&](Span &span) { forEachBlockIn(span, visit); });
}

} // namespace heapwarden
