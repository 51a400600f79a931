// Allocation. The common case is here, to be inlined into each entry point; it takes no lock.
#pragma once

#include "runtime/check/epoch.h"
#include "runtime/check/thread_state.h"
#include "runtime/heap/tuning.h"

namespace heapwarden {

/// Every case. `alignment` is a power of two, or 0 for the default. Sets errno on failure.
void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller);
void *allocateFor(Event &origin, size_t size, size_t alignment);

[[gnu::cold]] void inspectSlot(Address user);

constexpr Record liveRecord(uint32_t origin, uint32_t epoch) {
  return Record()
      .with(Record::state, State::Live)
      .with(Record::origin, origin)
      .with(Record::epoch, epoch);
}

/// Looks over the chunk that was released in this slot, and claims the slot.
[[gnu::always_inline]] inline void claim(FreeSlot slot) {
  const Record old = slot.record->load();
  if (old.word && !(old.isPlainly(State::Released, Record::alignShift) &&
                    Chunk(slot.user, old[Record::size]).releasedIsIntact())) [[unlikely]]
    inspectSlot(slot.user);
  slot.record->store(Record().with(Record::state, State::Busy));
}

[[gnu::always_inline]] inline void *allocate(size_t size, Form form, Caller caller) {
  ThreadState *thread = currentThread;
  if (!thread || size >= tuning.smallSizeEnd) [[unlikely]]
    return allocateInGeneral(size, 0, form, caller);
  Event &origin = thread->eventOf(caller, Action::call(form));
  SlotCache &cache = thread->caches[sizeClassFor(size)];
  if (origin.isYoung || !cache.canTake()) [[unlikely]]
    return allocateFor(origin, size, 0);

  const FreeSlot slot = cache.take();
  claim(slot);
  Chunk(slot.user, size).writeFresh(origin.tag);
  slot.record->store(liveRecord(origin.id, epochForNewBlock()).with(Record::size, size));
  return form == __heapwarden_form_calloc ? memset(pointerTo(slot.user), 0, size)
                                          : pointerTo(slot.user);
}

} // namespace heapwarden
