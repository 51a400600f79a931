// What counts as a reference to a block.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/leak/roots.h"

namespace heapwarden {

/// Visits the block in use that the word points to. A pointer may be interior, one past the end,
/// or one word before the start, as to a 1-based array.
template <class Visit>
[[gnu::always_inline]] inline void followReference(Address pointer, Visit visit) {
  /// Tag bits in the pointer to a tiny block can lead past its end.
  constexpr size_t leastReach = Chunk::alignment - 1;
  Span *span = spanAt(pointer);
  if (!span)
    return;
  Block block(*span, span->slotOf(pointer));
  if (block.record.inUse() &&
      pointer + sizeof pointer - block.user <= std::max(block.size, leastReach) + sizeof pointer)
    visit(block);
}

/// Packed structures hold pointers at any offset. Looking there too is eight times the work.
enum class Stride { Words, Unaligned, Both };

struct AnyPointer {
  bool operator()(Address) const { return true; }
};

/// An aligned pointer may be tagged in its top 16 bits. Only wanted pointers are looked up.
template <Stride Step = Stride::Words, class Visit, class Filter = AnyPointer>
[[gnu::always_inline]] inline void forEachReference(Range bytes, Visit visit,
                                                    Filter isWanted = {}) {
  constexpr size_t step = Step == Stride::Words ? sizeof(Address) : 1;
  for (Address at = roundUp(bytes.begin, step); at + sizeof at <= bytes.end; at += step) {
    Address word;
    memcpy(&word, pointerTo(at), sizeof word);
    const bool isAligned = Step == Stride::Words || at % sizeof at == 0;
    const Address pointer = isAligned ? withoutTag(word) : word;
    if ((Step != Stride::Unaligned || !isAligned) && isWanted(pointer))
      followReference(pointer, visit);
  }
}

/// The same for the contents of a block.
template <Stride Step = Stride::Words, class Visit, class Filter = AnyPointer>
[[gnu::always_inline]] inline void forEachReferenceIn(Range block, const Roots &roots, Visit visit,
                                                      Filter isWanted = {}) {
  if (block.size() < pageSize && block.begin % pageSize)
    forEachReference<Step>(block, visit, isWanted);
  else
    roots.visitLargeBlock(block,
                          [&](Range part) { forEachReference<Step>(part, visit, isWanted); });
}

} // namespace heapwarden
