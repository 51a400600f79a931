// Blocks that have a span to themselves, in the heap or in a mapping.
#pragma once

#include "runtime/heap/shadow.h"
#include "runtime/heap/size_class.h"
#include "runtime/heap/span.h"

namespace heapwarden {

/// The room on each side of a large block.
inline size_t marginFor(size_t size) { return hasShadow ? gapFor(size) + largestExtraGap : 0; }

/// The whole pages that hold such a block and its margins.
inline size_t spanBytesFor(size_t size, size_t alignment) {
  return roundUp(Chunk::bytesFor(size) + 2 * marginFor(size) + alignment - Chunk::alignment,
                 pageSize);
}

/// Sets where the span's block lies.
inline void placeBlockIn(Span &span, size_t size, size_t alignment) {
  span.user = roundUp(span.pages.begin + marginFor(size) + Chunk::headBytes, alignment);
  span.size = size;
}

/// A span with room for the chunk and an unused record, or null. A mapping gets `spare` more.
Span *takeLarge(size_t size, size_t alignment, size_t spare, bool &zeroed);

/// Makes room for a block of `size` without copying it. Without sweeps, a mapping may move.
bool resizeLarge(Span &span, size_t size);

/// Opens the block in the shadow, and poisons its margins. The first `open` bytes are open already.
void unpoisonLargeBlock(const Span &span, size_t open);
void poisonLargeBlock(const Span &span);
/// Only the start of a vast sealed block is poisoned. The kernel raises no fault in the rest, so an
/// address that a library call is given is poisoned when it comes.
inline constinit bool hasPartlyPoisonedBlock = false;
void poisonInSealedBlock(Address address);
inline void poisonIfSealed(Address address) {
  if (hasPartlyPoisonedBlock) [[unlikely]]
    poisonInSealedBlock(address);
}

/// Takes back a span whose block is released.
void recycleLarge(Span &span);

/// Gives the system all memory that holds no chunk in use or in quarantine.
bool trimHeap(size_t pad);

} // namespace heapwarden
