#include "runtime/heap/large.h"

#include "runtime/heap/mappings.h"
#include "runtime/heap/runs.h"
#include "runtime/heap/tuning.h"

namespace heapwarden {
namespace {

/// More idle heap than this is given back before a large mapping is added to it.
constexpr size_t mostIdleBesideMapping = 64 * mebibyte;

Span *takeSingle(size_t size, size_t alignment) {
  Span *span = createSpan();
  if (!span)
    return nullptr;
  span->kind = SpanKind::Single;
  if (!takeHeapPages(*span, spanBytesFor(size, alignment), Growth::Sparse)) {
    destroySpan(span);
    return nullptr;
  }
  placeBlockIn(*span, size, alignment);
  return span;
}

bool trimIdleHeap(size_t pad) {
  while (dissolveEmptyRun()) {
  }
  return trimPages(pad);
}

} // namespace

Span *takeLarge(size_t size, size_t alignment, size_t spare, bool &zeroed) {
  zeroed = false;
  if (size < tuning.mapThreshold || mappingTotals().count >= tuning.mostMappings)
    return takeSingle(size, alignment);
  if (size >= mostIdleBesideMapping / 4 && emptyRunBytes() > mostIdleBesideMapping)
    trimIdleHeap(tuning.topPad);
  if (Span *span = takeMapping(size, alignment, spare, zeroed))
    return span;
  zeroed = false;
  return takeSingle(size, alignment);
}

bool resizeLarge(Span &span, size_t size) {
  if (span.kind == SpanKind::Mapped)
    return size >= tuning.mapThreshold / 2 && resizeMapping(span, size);
  if (span.kind != SpanKind::Single || size < tuning.smallSizeEnd / 2)
    return false;
  const Address end = roundUp(Chunk(span.user, size).end + marginFor(size), pageSize);
  if (end > span.pages.end)
    return (size < tuning.mapThreshold || tuning.mostMappings == 0) && extendPages(span, end);
  if (end < span.pages.end && hasShadow)
    poison({end, span.pages.end}, Poison::Heap);
  if (end < span.pages.end)
    returnPages(span, end);
  return true;
}

void unpoisonLargeBlock(const Span &span, size_t open) {
  // The spare room of a mapping may be vast.
  constexpr size_t farthest = 64 * kibibyte;
  const Address end = span.user + span.size;
  poison({span.user - std::min(span.user - span.pages.begin, farthest), span.user}, Poison::Heap);
  poison({roundUp(end, granuleBytes), std::min(span.pages.end, end + farthest)}, Poison::Heap);
  unpoison({roundDown(span.user + std::min(open, span.size), granuleBytes), end});
}

void poisonLargeBlock(const Span &span) {
  // In a sealed block the processor stops what the shadow does not.
  const size_t bytes = span.sealed ? std::min(span.size, 64 * kibibyte) : span.size;
  poison({span.user, span.user + bytes}, Poison::Heap);
  if (bytes < span.size)
    hasPartlyPoisonedBlock = true;
}

void poisonInSealedBlock(Address address) {
  if (const Span *span = spanAt(address); span && span->sealed)
    poison({address, address + 1}, Poison::Heap);
}

void recycleLarge(Span &span) {
  if (span.kind != SpanKind::Single) {
    recycleMapping(span);
    return;
  }
  beforeRecycling(Block(span, 0));
  span.record.store({});
  returnPages(span, span.pages.begin);
  if (span.pages.empty())
    destroySpan(&span);
}

bool trimHeap(size_t pad) {
  const bool dropped = dropKeptMappings();
  return trimIdleHeap(pad) || dropped;
}

} // namespace heapwarden
