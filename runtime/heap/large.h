// Blocks that have a span to themselves, in the heap or in a mapping.
#pragma once

#include "runtime/heap/span.h"

namespace heapwarden {

/// A span with room for the chunk and an unused record, or null.
Span *takeLarge(size_t size, size_t alignment, bool &zeroed);

/// Makes room for a block of `size` without copying it. A mapping may move.
bool resizeLarge(Span &span, size_t size);

/// Takes back a span whose block is released.
void recycleLarge(Span &span);

/// Gives the system all memory that holds no chunk in use or in quarantine.
bool trimHeap(size_t pad);

} // namespace heapwarden
