// free, operator delete and realloc. The common case is here, to be inlined into each entry point.
#pragma once

#include "runtime/check/thread_state.h"

namespace heapwarden {

/// The size given to a release function that is given none.
constexpr size_t noSize = ~size_t{0};

/// Every case. `alignment` is 0 in the default forms.
void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller);

/// `pointer` is not null and `size` is not 0.
void *reallocate(Address pointer, size_t size, Form form, Caller caller);

/// Releases a block that has been judged.
void retire(Block block, const Event &release);

constexpr Record releasedRecord(Record live, uint32_t release) {
  return live.with(Record::state, State::Released)
      .with(Record::release, release)
      .with(Record::holdsPool, false)
      .with(Record::reported, false);
}

void releaseUnguessed(void *pointer, Form form, size_t size, Caller caller);

template <class FindEvent>
[[gnu::always_inline]] inline void releaseSmall(void *pointer, Form form, size_t size,
                                                Caller caller, FindEvent findEvent) {
  const Address user = addressOf(pointer);
  __builtin_prefetch(pointerTo(user - Chunk::headBytes), 1);
  ThreadState *thread = currentThread;
  const SmallBlock block(user);
  Record record = block.record;
  if (!thread || !record.inUse()) [[unlikely]]
    return pointer ? releaseInGeneral(user, form, size, 0, caller) : void();
  if (record.isPlainly(State::Live, Record::alignShift, Record::notable)) {
    const Event *event = findEvent(*thread);
    if (!event)
      return releaseUnguessed(pointer, form, size, caller);
    record = record.with(Record::release, event->id);
  } else if (!record.isPlainly(State::Releasing, Record::alignShift, Record::notable))
      [[unlikely]] {
    return releaseInGeneral(user, form, size, 0, caller);
  }

  const Event &origin = eventWithId(record[Record::origin]);
  const Chunk chunk(user, record[Record::size]);
  SlotCache &cache = thread->caches[block.span->sizeClass];
  if (origin.served != familyOf(form) || (size != noSize && size != chunk.size) ||
      !chunk.frameIsIntact(origin.tag) || !cache.canPut()) [[unlikely]]
    return releaseInGeneral(user, form, size, 0, caller);
  cache.put({user, block.slot});
  block.slot->store(busyRecord);
  chunk.writeReleased();
  block.slot->store(releasedRecord(record, record[Record::release]));
}

[[gnu::always_inline]] inline void release(void *pointer, Form form, size_t size, Caller caller) {
  releaseSmall(pointer, form, size, caller,
               [=](ThreadState &thread)
                   __attribute__((always_inline)) { return thread.guessedCallOf(caller, form); });
}

} // namespace heapwarden
