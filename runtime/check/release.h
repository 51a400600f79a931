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

[[gnu::always_inline]] inline void release(void *pointer, Form form, size_t size, Caller caller) {
  const Address user = addressOf(pointer);
  ThreadState *thread = currentThread;
  Span *span = spanAt(user);
  if (!span || !thread || span->kind != SpanKind::Run) [[unlikely]] {
    if (pointer)
      releaseInGeneral(user, form, size, 0, caller);
    return;
  }
  const size_t index = span->slotOf(user);
  RecordSlot &slot = span->records[index];
  const Record record = slot.load();
  const bool announced = record.isPlainly(State::Releasing, Record::alignShift, Record::notable);
  if (!(announced || record.isPlainly(State::Live, Record::alignShift, Record::notable)) ||
      user != span->user + index * span->slotBytes) [[unlikely]]
    return releaseInGeneral(user, form, size, 0, caller);

  const Event &origin = eventWithId(record[Record::origin]);
  const Chunk chunk(user, record[Record::size]);
  SlotCache &cache = thread->caches[span->sizeClass];
  if (origin.served != familyOf(form) || (size != noSize && size != chunk.size) ||
      !chunk.frameIsIntact(origin.tag) || !cache.canPut()) [[unlikely]]
    return releaseInGeneral(user, form, size, 0, caller);

  const uint32_t event =
      announced ? record[Record::release] : thread->eventOf(caller, Action::call(form)).id;
  slot.store(Record().with(Record::state, State::Busy));
  chunk.writeReleased();
  slot.store(releasedRecord(record, event));
  cache.put({user, &slot});
}

} // namespace heapwarden
