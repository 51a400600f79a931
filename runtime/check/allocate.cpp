#include "runtime/check/allocate.h"
#include "runtime/check/running_test.h"

#include "runtime/check/damage.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/observers.h"
#include "runtime/check/quarantine/quarantine.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/heap/large.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/sampling.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/processor.h"

#include <cerrno>

namespace heapwarden {
namespace {

/// More than can be mapped, and small enough that no sum of sizes overflows.
constexpr size_t impossibleSize = size_t{1} << addressBits;
constexpr size_t largestSmallAlignment = Chunk::alignment << 7;

struct Placed {
  Block block;
  bool zeroed = false;
};

void countBlocks(const ThreadLease &thread, unsigned sizeClass, size_t count) {
  sampling::countBlocks(count);
  if (thread)
    thread->predictor.countBlocks(count);
  sampling::afterTaking(count * slotBytesOfClass[sizeClass]);
}

/// False if the thread has no cache to take from.
bool refill(const ThreadLease &thread, unsigned sizeClass) {
  SlotCache *cache = thread ? &thread->caches[sizeClass] : nullptr;
  if (!cache || !cache->canTake())
    countBlocks(thread, sizeClass, std::max(cache ? cache->prepareTake(sizeClass) : 0, size_t{1}));
  return cache && cache->canTake();
}

bool takeSlot(unsigned sizeClass, FreeSlot &slot) {
  const ThreadLease thread;
  if (!refill(thread, sizeClass))
    return takeSlots(sizeClass, {&slot, 1});
  slot = thread->caches[sizeClass].next();
  thread->caches[sizeClass].dropNext(smallestSlot, hasShadow);
  return true;
}

Placed placeSmall(size_t size, size_t alignment, size_t extraGap) {
  FreeSlot slot{};
  if (!takeSlot(sizeClassFor(size + alignment - Chunk::alignment + extraGap), slot))
    return {};
  Block block = blockAt(slot.user);
  inspect(block);
  block.update(Record::taken(std::countr_zero(alignment / Chunk::alignment)));
  block.user = roundUp(slot.user, alignment);
  block.size = size;
  return {block};
}

Placed place(const Event &origin, size_t size, size_t alignment, size_t spare) {
  bool zeroed = true;
  Span *span = origin.isEarly && grantGuardPages(origin, size) ? takeFencedMapping(size, alignment)
                                                               : nullptr;
  if (!span) {
    if (size + alignment - Chunk::alignment < tuning.smallSizeEnd &&
        alignment <= largestSmallAlignment)
      return placeSmall(size, alignment, origin.extraGap);
    sampling::countBlocks(1);
    span = takeLarge(size, alignment, spare, zeroed);
  }
  return span ? Placed{Block(*span, 0), zeroed} : Placed{};
}

bool isMemoryLimited() { return isLimited(RLIMIT_AS) || isLimited(RLIMIT_DATA); }

/// Each step gives up more than the one before.
Placed placeAtAllCosts(const Event &origin, size_t size, size_t alignment) {
  // Someone else may have put a limit on this process, which the shadow alone exceeds.
  if (isMemoryLimited())
    shrinkShadow();
  releaseIdleMemory(0);
  if (const Placed placed = place(origin, size, alignment, 0); placed.block.span || !hasShadow)
    return placed;
  // A request that no memory could meet must not cost the quarantine.
  if (size > 2 * (pageHeapTotals().heapBytes + mappingTotals().bytes) && !isMemoryLimited())
    return {};
  abandonQuarantine();
  releaseIdleMemory(0);
  return place(origin, size, alignment, 0);
}

void *allocateFromHost(size_t size, size_t alignment, Form form) {
  void *block =
      alignment ? hostAllocator.allocateAligned(alignment, size) : hostAllocator.allocate(size);
  return block && form == __heapwarden_form_calloc ? memset(block, 0, size) : block;
}

[[gnu::noinline]] void *placeAndOpen(Event &origin, size_t size, size_t alignment, size_t spare) {
  alignment = std::max(alignment, Chunk::alignment);
  Placed placed;
  if (size < impossibleSize && alignment < impossibleSize) {
    placed = place(origin, size, alignment, spare);
    if (!placed.block.span)
      placed = placeAtAllCosts(origin, size, alignment);
  }
  Block &block = placed.block;
  if (!block.span) {
    errno = ENOMEM;
    return nullptr;
  }

  const bool inRun = block.span->kind == SpanKind::Run;
  const bool isFenced = block.span->kind == SpanKind::Fenced;
  block.record = Record::opened(origin.id, epochForNewBlock(), inRun ? size : 0,
                                block.record[Record::alignShift], origin.isEarly);
  const bool wantsZeros = origin.action.form() == __heapwarden_form_calloc;
  if (!wantsZeros)
    block.chunk().writeFresh(origin.tag);
  else if (!placed.zeroed)
    memset(pointerTo(block.user), 0, size);
  if (wantsZeros || isFenced)
    repair(block);
  if (hasShadow && inRun)
    unpoisonSmallBlock({block.user, size});
  else if (hasShadow)
    unpoisonLargeBlock(*block.span, placed.zeroed ? size : 0);
  block.update(block.record);
  if (isFenced && isWatched(origin))
    startWatching(*block.span);
  if (origin.isEarly && !sampling::staysEarly(++origin.earlyBlocks, isFenced) &&
      !isWatched(origin)) {
    origin.isEarly = false;
    origin.shape.store(shapeOf(size), std::memory_order_relaxed);
  }
  if (!inRun)
    sampling::afterTaking(size);
  return pointerTo(block.user);
}

void *allocateUnaligned(size_t size, Event &origin) { return allocateFor(origin, size, 0); }

} // namespace

void *allocateFor(Event &origin, size_t size, size_t alignment, size_t spare) {
  const bool isEarly = origin.isEarly;
  if (isEarly && origin.earlyBlocks == 0) {
    origin.stack->root->allocates = true;
    passLandmark(origin);
  }
  void *block = placeAndOpen(origin, size, alignment, spare);
  if (observerCount && block)
    tellAllocated(block, size);
  if (isEarly)
    scrubDeadFrames();
  return block;
}

void *allocateSlowly(size_t size, Event &origin) {
  if (!origin.isEarly && currentThread &&
      refill(ThreadLease(), sizeClassFor(size + origin.extraGap)))
    return openNextSlot<allocateUnaligned>(size, origin, *currentThread);
  return allocateUnaligned(size, origin);
}

void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller) {
  if (hostAllocator)
    return allocateFromHost(size, alignment, form);
  Event &origin = ThreadLease().eventOf(caller, Action::call(form, alignment));
  if (currentThread && !alignment && size < tuning.smallSizeEnd)
    return allocateSmall(size, form, origin, *currentThread);
  return allocateFor(origin, size, alignment);
}

} // namespace heapwarden
