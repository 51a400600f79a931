#include "runtime/check/verify.h"

#include "runtime/check/damage.h"
#include "runtime/heap/runs.h"
#include "runtime/heap/walk.h"

namespace heapwarden {
namespace {

bool isEnteredThroughout(const Span &span) {
  for (Address page = span.pages.begin; page < span.pages.end; page += pageSize)
    if (spanAt(page) != &span)
      return false;
  return true;
}

bool chunksStayInTheirSlots(Span &span) {
  for (size_t index = 0; index < span.slotCount && !span.sealed; ++index) {
    const Block block(span, index);
    if (!block)
      continue;
    const Chunk chunk = block.chunk();
    if (block.user % Chunk::alignment || !span.pages.contains(chunk.start()) ||
        !span.pages.contains(chunk.end - 1) || span.slotOf(chunk.start()) != index ||
        span.slotOf(chunk.end - 1) != index)
      return false;
  }
  return true;
}

} // namespace

size_t inspectAllChunks() {
  size_t damaged = 0;
  forEachBlock([&](const Block &block) { damaged += inspect(block); });
  return damaged;
}

bool heapStructureIsSound() {
  bool sound = binsAreSound();
  size_t heapBytes = 0;
  forEachSpan([&](Span &span) {
    if (span.kind <= SpanKind::Single)
      heapBytes += span.pages.size();
    if (span.kind != SpanKind::Free)
      sound &= isEnteredThroughout(span) && chunksStayInTheirSlots(span);
    if (span.kind == SpanKind::Run)
      sound &= runIsSound(span);
  });
  return sound && heapBytes == pageHeapTotals().heapBytes;
}

} // namespace heapwarden
