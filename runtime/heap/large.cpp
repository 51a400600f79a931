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
  if (!takeHeapPages(*span,
                     roundUp(Chunk::bytesFor(size) + alignment - Chunk::alignment, pageSize))) {
    destroySpan(span);
    return nullptr;
  }
  span->user = roundUp(span->pages.begin + Chunk::headBytes, alignment);
  span->size = size;
  return span;
}

bool trimIdleHeap(size_t pad) {
  while (dissolveEmptyRun()) {
  }
  return trimPages(pad);
}

} // namespace

Span *takeLarge(size_t size, size_t alignment, bool &zeroed) {
  zeroed = false;
  if (size < tuning.mapThreshold || mappingTotals().count >= tuning.mostMappings)
    return takeSingle(size, alignment);
  if (size >= mostIdleBesideMapping / 4 && emptyRunBytes() > mostIdleBesideMapping)
    trimIdleHeap(tuning.topPad);
  if (Span *span = takeMapping(size, alignment, zeroed))
    return span;
  zeroed = false;
  return takeSingle(size, alignment);
}

bool resizeLarge(Span &span, size_t size) {
  if (span.kind == SpanKind::Mapped)
    return size >= tuning.mapThreshold / 2 && resizeMapping(span, size);
  if (span.kind != SpanKind::Single || size < tuning.smallSizeEnd / 2)
    return false;
  const Address end = roundUp(Chunk(span.user, size).end, pageSize);
  if (end > span.pages.end)
    return (size < tuning.mapThreshold || tuning.mostMappings == 0) && extendPages(span, end);
  if (end < span.pages.end)
    returnPages(span, end);
  return true;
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
