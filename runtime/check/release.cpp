#include "runtime/check/release.h"

#include "runtime/check/allocate.h"
#include "runtime/check/damage.h"
#include "runtime/check/expressions.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/private_operators.h"
#include "runtime/check/quarantine.h"
#include "runtime/check/release_faults.h"
#include "runtime/heap/large.h"
#include "runtime/heap/mappings.h"
#include "runtime/platform/linux/pages.h"

namespace heapwarden {
namespace {

/// One call of a release function.
struct ReleaseCall {
  /// The expression that a hook announced for this pointer, which says more than the call does.
  Event &event() const {
    if (block.state() > State::Live)
      return eventWithId(block.record[Record::release]);
    Event *announced = takeUnplacedRelease(pointer);
    return announced ? *announced : ownEvent();
  }
  Event &ownEvent() const { return ThreadLease().eventOf(caller, Action::call(form)); }

  Block block;
  Address pointer;
  Form form;
  size_t size;
  size_t alignment;
  Caller caller;
};

/// The compiler's array count takes a size_t, or the elements' alignment if that is more.
bool followsArrayCount(const Block &block, Address pointer, const Event &origin) {
  const size_t offset = pointer - block.user;
  if (origin.isNewExpression())
    return origin.family == Family::NewArray && offset == origin.action.countBytes();
  if (origin.served != Family::NewArray || offset < sizeof(size_t) || offset > block.size ||
      !std::has_single_bit(offset))
    return false;
  const size_t count = pointerTo<size_t>(pointer)[-1];
  return count ? (block.size - offset) % count == 0 && count <= block.size - offset
               : offset == block.size;
}

/// Reports what is wrong with the call, and says whether the block is to be released.
bool judge(const ReleaseCall &call, Event &event) {
  const Block &block = call.block;
  if (!block.record.inUse()) {
    reportReleaseOfNoBlock(block, call.pointer, event);
    return false;
  }
  Event &origin = eventWithId(block.record[Record::origin]);
  const Family family = familyOf(call.form);
  const bool isWhole = call.pointer == block.user;
  if (block.state() == State::Excused)
    return true;
  if (isWhole &&
      (!origin.id || (origin.served != family && mayHavePassedPrivateOperator(origin, event))))
    return true;
  if (!isWhole && !followsArrayCount(block, call.pointer, origin)) {
    reportReleaseInside(block, call.pointer, event);
    return false;
  }
  if (!isWhole && family == Family::NewArray) {
    // Only a delete[] that expects no count passes on the address of the first element.
    reportWrongType(block, origin, event, Cause::ArrayThroughBase);
  } else if (!isWhole || origin.served != family) {
    // Where the expressions agree, the fault lies in the operators beneath them.
    if (origin.family != event.family)
      reportMismatch(block, call.pointer, origin, event);
    else
      reportMismatch(block, call.pointer, *origin.call, call.ownEvent());
  } else if (event.action.has(__heapwarden_has_virtual_destructor)) {
    // For `::delete base`, compilers pass the size and alignment of the base.
    return true;
  } else if (family != Family::Malloc && call.alignment != origin.call->action.alignment()) {
    reportWrongAlignment(block, event, call.alignment);
  } else if (call.size != noSize && call.size != block.size) {
    reportWrongSize(block, event, call.size);
  }
  return true;
}

/// Undoes what the program may have done to the pages, which are written next and used again.
void reopenPages(const Block &block) {
  Span &span = *block.span;
  if (span.watched)
    stopWatching(span);
  if (span.kind == SpanKind::Mapped || (span.kind != SpanKind::Run && block.user % pageSize == 0))
    protectPages(span.kind == SpanKind::Single ? span.pages : span.inner, readWrite);
}

bool fitsInSlot(const Span &run, Record record, size_t size) {
  return size < tuning.smallSizeEnd && !record[Record::alignShift] &&
         Chunk::bytesFor(size) <= run.slotBytes && 2 * Chunk::bytesFor(size) > run.slotBytes;
}

/// The common case of realloc, from one slot to another. Null if it is any other.
void *tryMoveSmall(Address pointer, size_t size, Event &event, Caller caller) {
  const SmallBlock old(pointer);
  if (!currentThread || size >= tuning.smallSizeEnd ||
      !old.record.isPlainly(State::Live, Record::alignShift) ||
      eventWithId(old.record[Record::origin]).served != Family::Malloc ||
      fitsInSlot(*old.span, old.record, size))
    return nullptr;
  void *moved = tryNextSlot(*currentThread, event, size, __heapwarden_form_realloc);
  if (moved) {
    memcpy(moved, pointerTo(pointer), std::min<size_t>(size, old.record[Record::size]));
    releaseSmall(pointerTo(pointer), event.action.form(), noSize, caller,
                 [&](ThreadState &) { return &event; });
  }
  return moved;
}

/// Returns the block's address, or null if it has to be copied.
void *resizeInPlace(Block block, size_t size, const Event &origin) {
  const bool inRun = block.span->kind == SpanKind::Run;
  const Record old = block.record;
  const size_t oldSize = block.size;
  block.update(old.with(Record::state, State::Busy));
  if (size >> addressBits ||
      !(inRun ? fitsInSlot(*block.span, old, size) : resizeLarge(*block.span, size))) {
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
  block.update(liveRecord(origin).with(Record::size, inRun ? size : 0));
  return pointerTo(block.user);
}

} // namespace

void retire(Block block, const Event &release) {
  Span &span = *block.span;
  const Record live = block.record;
  reopenPages(block);
  inspect(block);
  if (live[Record::notable])
    forgetModuleOf(block.user);

  block.update(busyRecord);
  block.chunk().writeReleased();
  if (span.kind > SpanKind::Single && !isKeepable(span))
    sealMapping(span);
  block.update(releasedRecord(live, release.id));

  if (span.kind == SpanKind::Run && !live[Record::notable]) {
    const ThreadLease thread;
    if (SlotCache *cache = thread ? &thread->caches[span.sizeClass] : nullptr;
        cache && (cache->canPut() || cache->preparePut(span.sizeClass))) {
      cache->put(slotOf(block));
      return;
    }
  }
  quarantine(block);
}

void releaseUnguessed(void *pointer, Form form, size_t size, Caller caller) {
  releaseSmall(pointer, form, size, caller,
               [=](ThreadState &thread) { return &thread.eventOf(caller, Action::call(form)); });
}

void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller) {
  const ReleaseCall call{blockAt(pointer), pointer, form, size, alignment, caller};
  if (hostAllocator && !call.block)
    return hostAllocator.release(pointerTo(pointer));
  Event &event = call.event();
  if (judge(call, event))
    retire(blockAt(pointer), event);
}

void *reallocate(Address pointer, size_t size, Form form, Caller caller) {
  if (hostAllocator)
    return hostAllocator.reallocate(pointerTo(pointer), size);
  __builtin_prefetch(pointerTo(pointer - Chunk::headBytes), 1);
  Event &event = ThreadLease().eventOf(caller, Action::call(form));
  if (void *moved = tryMoveSmall(pointer, size, event, caller))
    return moved;
  const bool releases = judge({blockAt(pointer), pointer, form, noSize, 0, caller}, event);
  const Block old = blockAt(pointer);

  // A young origin's block always moves, so that a pointer to the old one is seen to be stale.
  constexpr size_t largestMovedForShow = mebibyte;
  if (releases && pointer == old.user && (!event.isYoung || old.size > largestMovedForShow)) {
    inspect(old);
    if (void *resized = resizeInPlace(old, size, event))
      return resized;
  }
  void *moved = allocateFor(event, size, 0);
  if (!moved)
    return nullptr;
  if (old.record.inUse() && old.bytes().contains(pointer))
    memcpy(moved, pointerTo(pointer), std::min(size, old.bytes().end - pointer));
  if (releases)
    retire(old, event);
  return moved;
}

} // namespace heapwarden
