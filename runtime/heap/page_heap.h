// The heap proper: pages from sbrk, or from mapped segments when the break cannot move, kept in
// bins by size, split on demand and coalesced on return.
#pragma once

#include "runtime/heap/span.h"
#include "runtime/platform/vector.h"

namespace heapwarden {

/// Whether the heap may grow, and whether all the new pages are likely to be touched.
enum class Growth { None, Sparse, Dense };

/// Gives `span` whole pages and enters them in the page map. False if there are none to be had.
bool takePages(Span &span, size_t bytes, Growth growth);

/// Takes back the span's pages from `from` on.
void returnPages(Span &span, Address from);

/// Extends the span to `end`, if the pages after it are free.
bool extendPages(Span &span, Address end);

/// Gives free pages back to the system, keeping `pad` bytes at the top. False if there were none.
bool trimPages(size_t pad);

struct PageHeapTotals {
  size_t heapBytes = 0;
  size_t freeBytes = 0;
  size_t freeSpans = 0;
  size_t topBytes = 0;
};
PageHeapTotals pageHeapTotals();

/// Spans cover each segment without a gap. Read these only while no other thread can run.
const LastingVector<Range> &heapSegments();
bool isInHeap(Address address);

/// Whether the bins hold exactly the free spans, and none of those touch.
bool binsAreSound();

} // namespace heapwarden
