#include "runtime/check/quarantine/pointer_search.h"

#include "runtime/heap/runs.h"
#include "runtime/heap/walk.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/processor.h"
#include "runtime/stack/modules.h"

namespace heapwarden {
namespace {

// What the search costs apart from reading, in bytes that could be read instead.
constexpr size_t costOfSpan = 256;
constexpr size_t costOfMapping = 16 * kibibyte;
constexpr size_t costOfAskingAboutPage = 8;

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
    memory.exclude({memory.mainStack().begin, here});
}

/// False if a page could not be read.
bool PointerSearch::copyAndVisit(Range bytes, Words visit) {
  constinit static Address *copy = nullptr;
  if (!copy && !(copy = static_cast<Address *>(allocatePermanent(pageSize))))
    return false;
  bool whole = true;
  for (Address at = roundUp(bytes.begin, sizeof at); at < bytes.end;) {
    const Address end = std::min(roundDown(at, pageSize) + pageSize, bytes.end);
    if (copyIfReadable(copy, at, end - at))
      visit(copy, (end - at) / sizeof at, at);
    else
      whole = false;
    bytesRead += end - at;
    at = end;
  }
  return whole;
}

void PointerSearch::forEachRoot(Words visit) {
  if (!memory.mappings().empty())
    return memory.visit([&](Range bytes) { copyAndVisit(bytes, visit); });
  for (Address at = liveFrames.begin; at < liveFrames.end && isReadable(at) && !spanAt(at);
       at = roundUp(at + 1, pageSize))
    copyAndVisit({at, roundUp(at + 1, pageSize)}, visit);
  forEachWritableSegment([&](Range bytes) { copyAndVisit(bytes, visit); });
}

void PointerSearch::forEachPartOfLarge(const Block &block, Words visit) {
  if (memory.mappings().empty())
    copyAndVisit(block.bytes(), visit);
  else
    memory.visitLargeBlock(block.bytes(), [&](Range part) { copyAndVisit(part, visit); });
}

} // namespace heapwarden
