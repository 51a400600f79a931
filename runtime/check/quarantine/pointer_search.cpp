#include "runtime/check/quarantine/pointer_search.h"

#include "runtime/heap/runs.h"
#include "runtime/heap/walk.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/processor.h"
#include "runtime/stack/modules.h"

namespace heapwarden {
namespace {

// What the search costs apart from reading, in bytes that could be read instead. The last two count
// half: they stand for no memory in use, beside which a longer round would be small.
constexpr size_t costOfSpan = 256;
constexpr size_t costOfMapping = 16 * kibibyte / 2;
constexpr size_t costOfAskingAboutPage = 8 / 2;

/// Without a list of mappings, the stack is read upwards until it ends, or this far.
constexpr size_t deepestStack = 8 * mebibyte;

} // namespace

SpanList::SpanList() {
  const Locked mappings(Lock::Mappings);
  const Locked pages(Lock::Pages);
  Span **link = &first;
  forEachSpan([&](Span &span) {
    ++examined;
    // Any other span may be destroyed at any moment. A run's description never is.
    const Record record = span.record.load();
    if (span.kind == SpanKind::Run ? isEmptyRun(span)
                                   : !record.inUse() && !record.isAwaitingSweep())
      return;
    *link = &span;
    link = &span.nextSearched;
  });
  *link = nullptr;
}

PointerSearch::PointerSearch(const SpanList &spans) : spans(spans) {
  const Address here = addressOf(__builtin_frame_address(0));
  liveFrames = {here, here + deepestStack};
  bytesRead = spans.examined * costOfSpan;
  for (const ProgramMemory::KnownMapping &mapping : memory.mappings()) {
    if (mapping.pages.contains(here))
      liveFrames.end = mapping.pages.end;
    if (mapping.mayHoldPointers && !spanAt(mapping.pages.begin))
      bytesRead += mapping.pages.size() / pageSize * costOfAskingAboutPage;
    bytesRead += costOfMapping;
  }
  if (memory.mainStack().contains(here))
    memory.excludeDeadStack({memory.mainStack().begin, here});
  if (forEachStackRoom && !memory.mappings().empty())
    forEachStackRoom([this](Range room) { excludeIfUnused(room); });
}

/// Few threads ever reach their added room, and asking about all of its pages takes long.
void PointerSearch::excludeIfUnused(Range stackRoom) {
  constexpr size_t entrance = mebibyte;
  if (stackRoom.size() <= entrance)
    return;
  bool isUsed = false;
  forEachResidentPart({stackRoom.end - entrance, stackRoom.end}, [&](Range) { isUsed = true; });
  if (isUsed)
    return;
  memory.exclude(stackRoom);
  bytesRead -= std::min(bytesRead, stackRoom.size() / pageSize * costOfAskingAboutPage);
}

void PointerSearch::visitReadable(Range bytes, Readable visit) {
  for (Address at = roundUp(bytes.begin, sizeof at), end; at < bytes.end; at = end) {
    end = std::min(roundUp(at + 1, pageSize), bytes.end);
    // The processor's own prefetching starts afresh in each page.
    for (Address ahead = end; ahead < std::min(end + pageSize, bytes.end); ahead += cacheLineBytes)
      __builtin_prefetch(pointerTo(ahead));
    if (canPeek(at))
      visit({at, end});
    bytesRead += end - at;
  }
}

void PointerSearch::forEachRoot(Readable visit) {
  if (!memory.mappings().empty())
    return memory.visit([&](Range bytes) { visitReadable(bytes, visit); });
  for (Address at = liveFrames.begin; at < liveFrames.end && isReadable(at) && !spanAt(at);
       at = roundUp(at + 1, pageSize))
    visitReadable({at, roundUp(at + 1, pageSize)}, visit);
  forEachWritableSegment([&](Range bytes) { visitReadable(bytes, visit); });
}

void PointerSearch::forEachPartOfLarge(const Block &block, Readable visit) {
  if (memory.mappings().empty())
    visitReadable(block.bytes(), visit);
  else
    memory.visitLargeBlock(block.bytes(), [&](Range part) { visitReadable(part, visit); });
}

} // namespace heapwarden
