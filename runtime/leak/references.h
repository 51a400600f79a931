// What counts as a reference to a block.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/leak/roots.h"

namespace heapwarden {

/// Visits the block in use that each aligned word points to. A pointer may be interior, one past
/// the end, one word before the start (as to a 1-based array), or tagged in its top 16 bits.
template <class Visit>
[[gnu::always_inline]] inline void forEachReference(Range bytes, Visit visit) {
  constexpr Address untagged = (Address{1} << 48) - 1;
  constexpr size_t word = sizeof(Address);
  /// Tag bits in the pointer to a tiny block can lead past its end.
  constexpr size_t leastReach = Chunk::alignment - 1;
  for (Address at = roundUp(bytes.begin, word); at + word <= bytes.end; at += word) {
    Address pointer;
    memcpy(&pointer, pointerTo(at), word);
    pointer &= untagged;
    Span *span = spanAt(pointer);
    if (!span)
      continue;
    Block block(*span, span->slotOf(pointer));
    if (block.record.inUse() &&
        pointer + word - block.user <= std::max(block.size, leastReach) + word)
      visit(block);
  }
}

/// The same for the contents of a block.
template <class Visit>
[[gnu::always_inline]] inline void forEachReferenceIn(Range block, const Roots &roots,
                                                      Visit visit) {
  if (block.size() < pageSize && block.begin % pageSize)
    forEachReference(block, visit);
  else
    roots.visitLargeBlock(block, [&](Range part) { forEachReference(part, visit); });
}

} // namespace heapwarden
