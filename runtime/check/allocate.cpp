#include "runtime/check/allocate.h"

#include "runtime/check/damage.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/quarantine.h"
#include "runtime/heap/large.h"
#include "runtime/heap/mappings.h"
#include "runtime/platform/options.h"
#include "runtime/platform/x86_64/scrub.h"

#include <cerrno>

namespace heapwarden {
namespace {

/// More than can be mapped, and small enough that no sum of sizes overflows.
constexpr size_t impossibleSize = size_t{1} << addressBits;
constexpr size_t largestSmallAlignment = Chunk::alignment << 7;

/// An origin stays young for its first blocks, and all do for the first blocks of the process.
constexpr uint32_t youngBlocksOfOrigin = 8;
constexpr uint32_t youngBlocksOfProcess = 16384;
constinit std::atomic<uint32_t> youngBlocksSoFar = 0;

void age(Event &origin) {
  // A lost count does no harm, so neither needs an atomic increment.
  const uint32_t soFar = youngBlocksSoFar.load(std::memory_order_relaxed);
  if (soFar < youngBlocksOfProcess)
    youngBlocksSoFar.store(soFar + 1, std::memory_order_relaxed);
  if (++origin.youngBlocks >= std::max(youngBlocksOfOrigin, options.guardPages) &&
      soFar >= youngBlocksOfProcess && !isWatched(origin))
    origin.isYoung = false;
}

struct Placed {
  Block block;
  bool zeroed = false;
};

Placed placeSmall(size_t size, size_t alignment) {
  const unsigned sizeClass = sizeClassFor(size + alignment - Chunk::alignment);
  const ThreadLease thread;
  FreeSlot slot{};
  if (thread &&
      (thread->caches[sizeClass].canTake() || thread->caches[sizeClass].prepareTake(sizeClass))) {
    slot = thread->caches[sizeClass].next();
    thread->caches[sizeClass].dropNext();
  } else if (!takeSlots(sizeClass, {&slot, 1})) {
    return {};
  }
  inspect(blockAt(slot.user));
  slot.record->store(
      busyRecord.with(Record::alignShift, std::countr_zero(alignment / Chunk::alignment)));
  Block block = blockAt(slot.user);
  block.size = size;
  block.record = block.record.with(Record::size, size);
  return {block};
}

Placed place(const Event &origin, size_t size, size_t alignment) {
  bool zeroed = true;
  Span *span =
      origin.isYoung && grantGuardPage(origin, size) ? takeFencedMapping(size, alignment) : nullptr;
  if (!span) {
    if (size + alignment - Chunk::alignment < tuning.smallSizeEnd &&
        alignment <= largestSmallAlignment)
      return placeSmall(size, alignment);
    span = takeLarge(size, alignment, zeroed);
  }
  return span ? Placed{Block(*span, 0), zeroed} : Placed{};
}

void *allocateFromHost(size_t size, size_t alignment, Form form) {
  void *block =
      alignment ? hostAllocator.allocateAligned(alignment, size) : hostAllocator.allocate(size);
  return block && form == __heapwarden_form_calloc ? memset(block, 0, size) : block;
}

[[gnu::noinline]] void *placeAndOpen(Event &origin, size_t size, size_t alignment) {
  alignment = std::max(alignment, Chunk::alignment);
  Placed placed;
  if (size < impossibleSize && alignment < impossibleSize) {
    placed = place(origin, size, alignment);
    if (!placed.block.span) {
      releaseIdleMemory(0);
      placed = place(origin, size, alignment);
    }
  }
  Block &block = placed.block;
  if (!block.span) {
    errno = ENOMEM;
    return nullptr;
  }

  const Record placement = block.record;
  block.record = liveRecord(origin)
                     .with(Record::size, placement[Record::size])
                     .with(Record::alignShift, placement[Record::alignShift])
                     .with(Record::notable, origin.isYoung);
  const bool wantsZeros = origin.action.form() == __heapwarden_form_calloc;
  if (!wantsZeros)
    block.chunk().writeFresh(origin.tag);
  else if (!placed.zeroed)
    memset(pointerTo(block.user), 0, size);
  if (wantsZeros || block.span->kind == SpanKind::Fenced)
    repair(block);
  block.update(block.record);
  if (block.span->kind == SpanKind::Fenced && isWatched(origin))
    startWatching(*block.span);
  if (origin.isYoung)
    age(origin);
  return pointerTo(block.user);
}

} // namespace

void *allocateFor(Event &origin, size_t size, size_t alignment) {
  const bool isYoung = origin.isYoung;
  void *block = placeAndOpen(origin, size, alignment);
  if (isYoung)
    scrubDeadFrames();
  return block;
}

void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller) {
  if (hostAllocator)
    return allocateFromHost(size, alignment, form);
  Event &origin = ThreadLease().eventOf(caller, Action::call(form, alignment));
  if (currentThread && !alignment && size < tuning.smallSizeEnd)
    if (void *block = tryNextSlot(*currentThread, origin, size, form))
      return block;
  return allocateFor(origin, size, alignment);
}

} // namespace heapwarden
