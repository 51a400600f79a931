#include "runtime/check/release/reallocate.h"

#include "runtime/check/access.h"
#include "runtime/check/allocate.h"
#include "runtime/check/damage.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/observers.h"
#include "runtime/check/release/release.h"
#include "runtime/check/release/trial.h"
#include "runtime/heap/large.h"
#include "runtime/heap/sampling.h"

namespace heapwarden {
namespace {

bool fitsInSlot(const Span &run, Record record, size_t size) {
  return size < tuning.smallSizeEnd && !record[Record::alignShift] &&
         sizeClassFor(size) <= run.sizeClass && 2 * Chunk::bytesFor(size) > run.slotBytes;
}

/// The common case, from one slot to another. Null if it is any other.
void *tryMoveSmall(Address pointer, size_t size, Event &event, Caller caller) {
  const SmallBlock old(pointer);
  const Record record = old ? old.slot().load() : Record{};
  if (!currentThread || size >= tuning.smallSizeEnd || !isOrdinary(record, State::Live))
    return nullptr;
  const Event &origin = eventWithId(record[Record::origin]);
  if (!event.isCleanAtCall(origin, Family::Malloc) ||
      (fitsInSlot(*old.span, record, size) && !sampling::movesOnRealloc(size, false)))
    return nullptr;
  void *moved = allocateSmall(size, __heapwarden_form_realloc, event, *currentThread);
  if (!moved)
    return nullptr;
  memcpy(moved, pointerTo(pointer), std::min(size, record[Record::size]));
  if (currentThread && old.slot().load().word == record.word) [[likely]]
    retireSmall(pointer, record, *old.span, old.slot(), origin, event);
  else
    releaseInGeneral(pointer, event.action.form(), noSize, 0, caller);
  return moved;
}

/// Returns the block's address, or null if it has to be copied.
void *resizeInPlace(Block block, size_t size, const Event &origin) {
  const bool inRun = block.span->kind == SpanKind::Run;
  const Record old = block.record;
  const size_t oldSize = block.size;
  if (size >> addressBits || (inRun && !fitsInSlot(*block.span, old, size)) || !claim(block))
    return nullptr;
  if (!inRun && !resizeLarge(*block.span, size)) {
    block.update(old);
    return nullptr;
  }
  if (!inRun) {
    block.span->size = size;
    block.user = block.span->user;
  }
  block.size = size;
  if (size > oldSize)
    memset(pointerTo(block.user + oldSize), freshByte, std::min(size - oldSize, Chunk::fillCap));
  block.chunk().writeFrame(origin.tag);
  if (hasShadow && inRun) {
    poisonSmallBlock({block.user, oldSize});
    unpoisonSmallBlock({block.user, size});
  } else if (hasShadow) {
    // The program may count on realloc to take off the poison that it put there itself.
    unpoisonLargeBlock(*block.span, hasOwnPoison ? 0 : oldSize);
  }
  sampling::countBlocks(1);
  block.update(Record::opened(origin.id, epochForNewBlock(), inRun ? size : 0));
  if (!inRun && size > oldSize)
    sampling::afterTaking(size - oldSize);
  return pointerTo(block.user);
}

} // namespace

void *reallocate(Address pointer, size_t size, Form form, Caller caller) {
  if (hostAllocator)
    return hostAllocator.reallocate(pointerTo(pointer), size);
  __builtin_prefetch(pointerTo(pointer - Chunk::headBytes), 1);
  Event &event = ThreadLease().eventOf(caller, Action::call(form));
  if (void *moved = tryMoveSmall(pointer, size, event, caller))
    return moved;

  const Trial trial(pointer, event, CallFacts{}, caller);
  const Block &old = trial.block;
  const bool releases = trial.verdict.outcome == Outcome::Release;
  if (trial.verdict.matches)
    event.cleanAtCall.store(event.pairWith(trial.origin(), Family::Malloc),
                            std::memory_order_relaxed);
  if (releases && pointer == old.user && !observerCount &&
      !sampling::movesOnRealloc(old.size, event.isEarly))
    if (void *resized = resizeInPlace(old, size, event))
      return resized;

  // Pages that are never touched cost nothing, and spare a growing buffer most of its copies.
  void *moved = allocateFor(event, size, 0, size > old.size ? size / 4 : 0);
  if (!moved)
    return nullptr;
  if (old.record.inUse() && old.bytes().contains(pointer))
    memcpy(moved, pointerTo(pointer), std::min(size, old.bytes().end - pointer));
  if (releases && !retire(old, event))
    releaseInGeneral(pointer, form, noSize, 0, caller);
  return moved;
}

} // namespace heapwarden
