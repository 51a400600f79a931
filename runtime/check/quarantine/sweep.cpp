#include "runtime/check/quarantine/sweep.h"

#include "runtime/check/quarantine/pointer_search.h"
#include "runtime/heap/large.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/runs.h"
#include "runtime/heap/sampling.h"
#include "runtime/platform/lock.h"

#include <unistd.h>
#include <utility>

namespace heapwarden {
namespace {

constinit std::atomic<size_t> releasedBytes = 0;
constinit std::atomic<size_t> bytesUntilSweep = sampling::bytesBetweenSweeps(0, 0, 0);
// These belong to whoever holds Lock::Sweep.
constinit size_t sweeps = 0;
constinit bool tooMuchIsPinned = false;

/// Where the waiting blocks lie. Those below the break are far from the rest, and so many numbers
/// and so much text would seem to point between the two.
struct Bounds {
  void add(Range pages) {
    Range &bounds = pages.begin < programBreak ? belowBreak : aboveBreak;
    bounds = bounds.empty()
                 ? pages
                 : Range{std::min(bounds.begin, pages.begin), std::max(bounds.end, pages.end)};
  }

  Address programBreak = addressOf(sbrk(0));
  Range belowBreak;
  Range aboveBreak;
};

/// Notes which blocks are waiting now. Those that are released later are left to the next sweep.
Bounds noteWaitingBlocks(const SpanList &spans) {
  Bounds bounds;
  spans.forEach([&](Span &span) {
    uint64_t any = 0;
    for (size_t first = 0; first < span.slotCount; first += 64)
      any |= span.unreached[first / 64] = slotsAwaitingSweep(span, first);
    span.hasWaitingBlocks = any;
    if (any)
      bounds.add(span.pages);
  });
  std::atomic_thread_fence(std::memory_order_acquire);
  return bounds;
}

/// Returns the bytes that the block now keeps from use.
[[gnu::noinline]] size_t pin(Span &span, size_t index, bool isInOwnStack) {
  const Block block(span, index);
  const bool isOld = block.record[Record::wasPinned];
  if (isOld && tooMuchIsPinned && !isInOwnStack && hashSlot(hashSlot(block.user, 32) + sweeps, 1))
    return 0;
  span.unreached[index / 64] &= ~(uint64_t{1} << index % 64);
  block.slot->store(block.record.pinned());
  // A loop's own variable pins its last buffer once. A large block that stays gives its pages back.
  if (isOld && span.kind == SpanKind::Mapped)
    sealMapping(span);
  return bytesHeldBy(span);
}

/// Returns how many blocks that were.
size_t recycleUnreached(const SpanList &spans) {
  size_t count = 0;
  spans.forEach([&](Span &span) {
    if (!std::exchange(span.hasWaitingBlocks, false))
      return;
    if (span.kind == SpanKind::Run) {
      count += returnUnreachedSlots(span);
    } else if (span.onlyBlockUnreached) {
      span.record.store(span.record.load().swept());
      recycleLarge(span);
      ++count;
    }
  });
  return count;
}

/// Call with Lock::Sweep.
[[gnu::noinline]] void sweep() {
  // The registers that calls preserve may hold pointers too, and are saved in this frame.
  __builtin_unwind_init();
  const ErrnoKeeper keeper;
  const size_t released = releasedBytes;
  ++sweeps;
  const SpanList spans;
  const Bounds bounds = noteWaitingBlocks(spans);
  if (bounds.belowBreak.empty() && bounds.aboveBreak.empty()) {
    releasedBytes -= released;
    return;
  }

  size_t pinnedBytes = 0;
  PointerSearch search(spans);
  // Neighbouring words often point into the same span.
  Range withoutWaiting;
  const auto pinTarget = [&](Address pointer, Address keptAt) __attribute__((always_inline)) {
    Span *span = withoutWaiting.contains(pointer) ? nullptr : spanAt(pointer);
    if (!span)
      return;
    if (!span->hasWaitingBlocks) {
      withoutWaiting = span->pages;
      return;
    }
    if (const size_t index = span->slotOf(pointer); span->unreached[index / 64] >> index % 64 & 1)
        [[unlikely]]
      pinnedBytes += pin(*span, index, search.ownStack().contains(keptAt));
  };
  search.forEachPointerInto(bounds.belowBreak, bounds.aboveBreak, pinTarget);
  const size_t recycled = recycleUnreached(spans);
  releasedBytes -= released;
  tooMuchIsPinned = pinnedBytes > sampling::mostPinnedBytes(search.work());
  bytesUntilSweep = sampling::bytesBetweenSweeps(search.work(), bytesUntilSweep, recycled);
}

} // namespace

size_t bytesHeldBy(const Span &span) {
  if (span.kind == SpanKind::Run)
    return span.slotBytes;
  return span.sealed ? sampling::bytesPerSealedBlock : span.pages.size();
}

void countReleased(size_t bytes) {
  const size_t released = releasedBytes.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  const size_t due = bytesUntilSweep.load(std::memory_order_relaxed);
  if (released < due || holdsLock())
    return;
  // Threads go on during another's sweep, until they get so far ahead that memory would run away.
  if (released >= due + due / 4)
    lock(Lock::Sweep);
  else if (!tryLock(Lock::Sweep))
    return;
  if (releasedBytes >= bytesUntilSweep)
    sweep();
  unlock(Lock::Sweep);
}

void sweepIfWorthwhile() {
  constexpr size_t worthwhilePart = 64;
  if (holdsLock())
    return;
  const Locked locked(Lock::Sweep);
  if (releasedBytes >= bytesUntilSweep / worthwhilePart)
    sweep();
}

void abandonQuarantine() {
  if (holdsLock())
    return;
  const Locked locked(Lock::Sweep);
  const SpanList spans;
  noteWaitingBlocks(spans);
  recycleUnreached(spans);
  releasedBytes = 0;
}

void postponeSweepAfterFork() { releasedBytes = 0; }

size_t sweepCount() {
  const Locked locked(Lock::Sweep);
  return sweeps;
}

} // namespace heapwarden
