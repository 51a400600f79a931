// From any address to its span, in constant time and without a lock.
#pragma once

#include "runtime/heap/span.h"

namespace heapwarden {

struct PageMapLeaf {
  static constexpr unsigned shift = 30;
  static constexpr size_t coveredBytes = size_t{1} << shift;

  Span *&page(Address address) { return pages[address % coveredBytes >> pageShift]; }
  Span *&hugePage(Address address) { return hugePages[address % coveredBytes >> hugePageShift]; }

  /// Whole huge pages of one mapping, so that a vast block costs few entries.
  Span *hugePages[coveredBytes >> hugePageShift];
  Span *pages[coveredBytes >> pageShift];
};

constexpr size_t pageMapLeafCount = size_t{1} << (addressBits - PageMapLeaf::shift);
extern constinit PageMapLeaf *pageMapLeaves[pageMapLeafCount];

inline PageMapLeaf *pageMapLeafAt(Address address) {
  const size_t index = address >> PageMapLeaf::shift;
  return index < pageMapLeafCount ? pageMapLeaves[index] : nullptr;
}

/// Finds every span of the heap proper, but not the middle of a large mapping.
inline Span *spanOfPageAt(Address address) {
  PageMapLeaf *leaf = pageMapLeafAt(address);
  return leaf ? leaf->page(address) : nullptr;
}

inline Span *spanAt(Address address) {
  PageMapLeaf *leaf = pageMapLeafAt(address);
  if (!leaf)
    return nullptr;
  if (Span *span = leaf->page(address)) [[likely]]
    return span;
  return leaf->hugePage(address);
}

/// Makes room to enter `pages`. False when memory has run out.
bool preparePageMap(Range pages);

/// Enters prepared pages one by one, or removes them where `span` is null.
void enterPages(Range pages, Span *span);

/// The same for a mapping, which is entered and removed whole, or cut between huge pages.
void enterMapping(Range pages, Span *span);

} // namespace heapwarden
