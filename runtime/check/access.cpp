#include "runtime/check/access.h"

#include "runtime/check/host_allocator.h"
#include "runtime/check/nearest_block.h"
#include "runtime/check/quarantine/holder.h"
#include "runtime/check/reported_writes.h"
#include "runtime/check/variables/global_variables.h"
#include "runtime/check/variables/stack_variables.h"
#include "runtime/finding/region.h"
#include "runtime/heap/large.h"
#include "runtime/heap/walk.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/stack/depot.h"

namespace heapwarden {
namespace {

/// Inverted, or the leak scan would take it for a reference.
constinit thread_local Address justReportedStart = 0;
constinit thread_local size_t justReportedSize = 0;

void reportInHeap(Kind kind, const Block &block, const BadAccess &bad, Event &accessed) {
  Finding finding = findingAbout(kind, block, block.user, bad, accessed);
  if (kind == Kind::UseAfterFree)
    addHolder(finding, block);
  else if (!block.bytes().contains(bad.bytes.end - 1) || bad.bytes.begin < block.user)
    finding.drawn = &block;
  report(finding);
}

Kind kindOfAccessTo(const Block &block, Address start) {
  if (!block.record.inUse())
    return Kind::UseAfterFree;
  return start < block.user ? Kind::Underrun : Kind::Overrun;
}

/// For memory of which only the place can be told.
void reportInRegion(Kind kind, const BadAccess &bad, Event &accessed) {
  Finding finding = findingAbout(kind, {}, 0, bad, accessed);
  if (!isKnown(finding))
    addRegion(finding, bad.bytes.begin);
  report(finding);
}

/// Poison that the program put there itself, through AddressSanitizer's interface.
void reportOwnPoison(Kind kind, Address poisoned, const BadAccess &bad, Event &accessed) {
  if (const Block block = blockAt(poisoned); block.record.inUse())
    reportInHeap(kind, block, bad, accessed);
  else if (isKnown(findingAbout(kind, {}, 0, bad, accessed)) ||
           !reportInGlobal(kind, poisoned, bad, accessed))
    reportInRegion(kind, bad, accessed);
}

/// Returns false if the poison was stale, and has been cleared.
bool judgeInHeap(Address poisoned, const BadAccess &bad, Event &accessed) {
  if (const Block block = blockAt(poisoned);
      block.record.inUse() && block.bytes().contains(poisoned)) {
    if (*shadowOf(poisoned) > 0) {
      reportOwnPoison(Kind::UseAfterPoison, poisoned, bad, accessed);
      return true;
    }
    const Address granule = roundDown(poisoned, granuleBytes);
    unpoison({granule, std::min(granule + granuleBytes, block.bytes().end)});
    return false;
  }
  if (const Block block = blockMeantBy(bad.bytes.begin, poisoned, accessed)) {
    reportInHeap(kindOfAccessTo(block, bad.bytes.begin), block, bad, accessed);
    return true;
  }
  if (!spanAt(poisoned) && !isInHeap(poisoned)) {
    *shadowOf(poisoned) = 0;
    return false;
  }
  reportInRegion(Kind::UseAfterFree, bad, accessed);
  return true;
}

/// The same for poison of any kind.
bool judgePoison(Address poisoned, const BadAccess &bad, Frame from) {
  switch (poisonAt(poisoned)) {
  case Poison::Heap:
    return judgeInHeap(poisoned, bad, accessEvent(bad, from));
  case Poison::AfterGlobal:
    return judgeNearGlobal(poisoned, bad, accessEvent(bad, from));
  case Poison::ArrayCount:
    // GCC's code reads the count as it would any other word.
    if (bad.access == Access::Write || bad.bytes.size() != sizeof(size_t))
      reportOwnPoison(Kind::Underrun, poisoned, bad, accessEvent(bad, from));
    return true;
  case Poison::SpareCapacity:
    reportOwnPoison(Kind::Overrun, poisoned, bad, accessEvent(bad, from));
    return true;
  case Poison::None:
    if (!hasOwnPoison)
      return judgeNearLocal(poisoned, bad, from);
    [[fallthrough]];
  case Poison::ByProgram:
    reportOwnPoison(Kind::UseAfterPoison, poisoned, bad, accessEvent(bad, from));
    return true;
  default:
    return judgeNearLocal(poisoned, bad, from);
  }
}

/// The same as `firstPoisoned`, but a vast range is followed only as far as its memory goes on.
Address firstPoisonedInMemory(Range bytes) {
  constexpr size_t stride = 16 * mebibyte;
  while (bytes.size() > stride) {
    const Address next = bytes.begin + stride;
    if (const Address found = firstPoisoned({bytes.begin, next}); found < next)
      return found;
    if (!isReadable(next) && !spanAt(next))
      return bytes.end;
    bytes.begin = next;
  }
  return firstPoisoned(bytes);
}

size_t judgeRange(const BadAccess &bad, Frame from) {
  // A signal handler may have interrupted the runtime, whose structures may be half changed.
  if (!hasShadow || hostAllocator || holdsLock())
    return bad.bytes.size();
  const ErrnoKeeper keeper;
  const Range bytes{bad.bytes.begin, bad.bytes.end < bad.bytes.begin ? ~Address{0} : bad.bytes.end};
  const bool isEndless = bad.access == Access::Write && bytes.size() >> addressBits;
  for (Address at = bytes.begin;; at = roundDown(at, granuleBytes) + granuleBytes) {
    at = firstPoisonedInMemory({at, bytes.end});
    // A negative length, for memory that has no gap of its own to run into.
    if (isEndless && (at >= bytes.end || (!spanAt(bytes.begin) && spanAt(at)))) {
      reportInRegion(Kind::Overrun, bad, accessEvent(bad, from));
      return 0;
    }
    if (at >= bytes.end)
      return bad.bytes.size();
    if (!judgePoison(at, bad, from))
      continue;
    justReportedStart = ~bytes.begin;
    justReportedSize = bytes.size();
    if (bad.access == Access::Write && spanAt(at))
      noteReportedWrite({at, std::min(bytes.end, Address{1} << addressBits)});
    return at - bytes.begin;
  }
}

/// Word-at-a-time string code reads whole aligned words, which cannot cross into another page.
bool isAlignedReadOfObject(Range bytes) {
  constexpr size_t widestVector = 64;
  if (bytes.size() > widestVector || !std::has_single_bit(bytes.size()) ||
      bytes.begin % bytes.size())
    return false;
  for (Address at = bytes.begin; at < bytes.end; at += granuleBytes)
    if (isUnpoisoned(at, 1))
      return true;
  return false;
}

} // namespace

void startAccessChecks() {
  if (hasShadow)
    return;
  reserveShadow();
  const Locked mappings(Lock::Mappings);
  const Locked pages(Lock::Pages);
  hasShadow = true;
  forEachSpan([](Span &span) {
    if (span.kind == SpanKind::Run) {
      poison(span.pages, Poison::Heap);
      for (size_t index = 0; index < span.slotCount; ++index)
        if (const Block block(span, index); block.record.inUse())
          unpoisonSmallBlock({block.user, block.size});
    } else if (span.record.load().inUse()) {
      unpoisonLargeBlock(span, 0);
    }
  });
}

Finding findingAbout(Kind kind, const Block &block, Address start, const BadAccess &bad,
                     Event &accessed) {
  Finding finding(kind, block);
  finding.accessed = &accessed;
  if (start)
    finding.add(Field::Offset, bad.bytes.begin - start);
  finding.add(Field::Access, bad.access);
  if (bad.bytes.end != bad.bytes.begin)
    finding.add(Field::AccessSize, bad.bytes.size());
  finding.add(Field::SeenBy, bad.seenBy);
  return finding;
}

Event &accessEvent(const BadAccess &bad, Frame from) {
  return eventAt(*resolveStack(from, nullptr).stack, {nullptr, bad.call, 0});
}

void reportAccess(const Block &block, const BadAccess &bad, Frame from) {
  if (block)
    reportInHeap(kindOfAccessTo(block, bad.bytes.begin), block, bad, accessEvent(bad, from));
}

void judgeHit(Range bytes, Access access, Caller caller) {
  if (access == Access::Write || !isAlignedReadOfObject(bytes))
    judgeRange({bytes, access, SeenBy::Instrumentation}, caller.frame());
}

size_t judgeCall(Range bytes, Access access, const char *function, Caller caller) {
  return judgeRange({bytes, access, SeenBy::LibraryCall, function}, caller.frame());
}

void reportOverlap(Range to, Range from, const char *function, Caller caller) {
  if (hostAllocator || holdsLock())
    return;
  const ErrnoKeeper keeper;
  const BadAccess bad{to, Access::Write, SeenBy::LibraryCall, function};
  const Block found = blockAt(to.begin);
  const Block block = found.record.inUse() ? found : Block();
  Finding finding =
      findingAbout(Kind::Overlap, block, block.user, bad, accessEvent(bad, caller.frame()));
  finding.add(Field::SourceOffset, from.begin - to.begin);
  if (!block && !isKnown(finding))
    addRegion(finding, to.begin);
  report(finding);
}

void explainBadAddress(Address pointer, Access access, const char *function, Caller caller) {
  const Block block = blockAt(pointer);
  if (!block || block.span->kind != SpanKind::Fenced || holdsLock() || wasJustReported(pointer))
    return;
  const ErrnoKeeper keeper;
  const Address first =
      block.record.inUse() && block.bytes().contains(pointer) ? block.bytes().end : pointer;
  reportAccess(block, {{first, first}, access, SeenBy::GuardPage, function}, caller.frame());
}

bool wasJustReported(Address address) { return address - ~justReportedStart < justReportedSize; }

} // namespace heapwarden
