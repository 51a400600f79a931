// Runs: spans of the heap cut into equal slots for small chunks, shared by all threads.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/heap/page_heap.h"

#include <span>

namespace heapwarden {

/// A slot that holds no block in use.
struct FreeSlot {
  /// Where user data of the default alignment starts.
  Address user;
  RecordSlot *record;
};

inline FreeSlot slotOf(const Block &block) {
  return {block.span->user + block.index() * block.span->slotBytes, block.slot};
}

/// Fills the front of `into`, in address order, and returns how much; 0 when memory has run out.
size_t takeSlots(unsigned sizeClass, std::span<FreeSlot> into);
void returnSlots(std::span<const FreeSlot> slots);
/// Returns the slots to which a sweep found no pointer, and counts them.
size_t returnUnreachedSlots(Span &run);
bool isEmptyRun(const Span &run);

/// An empty run stays with its class, where its released chunks are still evidence, until the
/// heap would have to grow. This gives the heap's pages to `span` on those terms.
bool takeHeapPages(Span &span, size_t bytes, Growth growth);

/// Returns one empty run's pages to the heap. False if there is none.
bool dissolveEmptyRun();
size_t emptyRunBytes();

/// Whether the run's count of free slots agrees with its bitmap, and none of them is in use.
bool runIsSound(const Span &run);

} // namespace heapwarden
