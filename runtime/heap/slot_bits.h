// The states of many slots at once, for those who go through the whole heap.
#pragma once

#include "runtime/heap/span.h"

namespace heapwarden {

/// A run has room for a multiple of this many records.
constexpr size_t recordsAtOnce = 16;

/// A bit for each of the 64 slots from `first` whose record passes `test`. That is given the lowest
/// 7 bits of many records, and other threads may be changing them.
template <class Test>
[[gnu::always_inline]] inline uint64_t slotsThatPass(const Span &span, size_t first, Test test) {
  if (span.kind != SpanKind::Run)
    return bitsOf(test(SixteenBytes{static_cast<int8_t>(span.record.load().word & 0x7f)}));
  uint64_t bits = 0;
  for (size_t index = 0; index < 64 && first + index < span.slotCount; index += recordsAtOnce)
    bits |= bitsOf(test(lowBitsOfSixteenWords(addressOf(span.records + first + index)))) << index;
  return bits;
}

inline uint64_t slotsInUse(const Span &span, size_t first) {
  return slotsThatPass(span, first, Record::isInUse<SixteenBytes>);
}

inline uint64_t slotsAwaitingSweep(const Span &span, size_t first) {
  return slotsThatPass(span, first, Record::isAwaitingSweep<SixteenBytes>);
}

} // namespace heapwarden
