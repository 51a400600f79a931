// A span is a stretch of whole pages with one use.
#pragma once

#include "runtime/heap/record.h"
#include "runtime/platform/processor.h"

namespace heapwarden {

enum class SpanKind : uint8_t {
  /// Heap pages that wait in a bin.
  Free,
  /// Heap pages cut into equal slots, a small chunk in each.
  Run,
  /// Heap pages that hold one chunk.
  Single,
  /// A private mapping that holds one chunk.
  Mapped,
  /// A private mapping with one chunk between inaccessible pages.
  Fenced,
};

/// All kinds are looked up alike: a span with one chunk is a run whose every address is in slot 0.
struct Span {
  Span() = default;
  Span(const Span &) = delete;

  size_t slotOf(Address address) const { return (address - pages.begin) * reciprocal >> 32; }

  Range pages;
  /// Slot 0's user data.
  Address user = 0;
  /// 2^32 / slotBytes, rounded up, or 0 for one chunk.
  uint64_t reciprocal = 0;
  RecordSlot *records = &record;
  uint32_t slotBytes = 0;
  uint16_t slotCount = 1;
  uint8_t sizeClass = 0;
  SpanKind kind = SpanKind::Free;
  /// During a sweep: a bit for each released block to which no pointer has been found.
  uint64_t *unreached = &onlyBlockUnreached;
  bool hasWaitingBlocks = false;
  /// The requested size of the only block; 0 in a run.
  size_t size = 0;
  /// No chunk goes past this.
  Address limit = 0;

  RecordSlot record;
  Span *previous = nullptr;
  Span *next = nullptr;
  uint64_t onlyBlockUnreached = 0;
  /// The list of a search for pointers.
  Span *nextSearched = nullptr;
  /// A fenced span's pages between the fences.
  Range inner;
  /// A fenced span whose block is released, and whose pages are all inaccessible.
  bool sealed = false;
  /// A sealed span whose pages are fresh, and have not been opened for an access since.
  bool isBlank = false;
  /// A fenced span whose writes are checked one by one.
  bool watched = false;
  /// How many accesses to its inaccessible pages have been let through one by one.
  uint32_t steps = 0;
};

/// Null when memory has run out.
Span *createSpan();
void destroySpan(Span *span);
/// Sets one more aside for `createSpan`. False when memory has run out.
bool addSpareSpan();

} // namespace heapwarden
