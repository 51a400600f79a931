// free and operator delete. The common case is here, to be inlined into each entry point.
#pragma once

#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/thread_state.h"

#include <utility>

namespace heapwarden {

/// The size given to a release function that is given none.
constexpr size_t noSize = ~size_t{0};

/// Every case. `alignment` is 0 in the default forms.
void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller);
void releaseUnguessed(void *pointer, Form form, size_t size, Caller caller);

/// Releases a block that has been judged. False if another thread has changed its record since.
bool retire(Block block, const Event &release);

/// For a clean pair whose chunk is damaged, whose cache is full, or whose block another thread has
/// released first.
void retireWithCare(Address user, Record judged, Event &release);

/// Releases a small block whose pair of events is known to be clean.
[[gnu::always_inline]] inline void retireSmall(ThreadState &thread, Address user, RecordSlot &slot,
                                               Record record, const Span &run, Event &release,
                                               uint32_t tag) {
  const Chunk chunk(user, record[Record::size]);
  if (!chunk.frameIsIntact(tag)) [[unlikely]]
    return retireWithCare(user, record, release);
  if (hasShadow) {
    if (!slot.replaceFresh(record, record.claimed())) [[unlikely]]
      return retireWithCare(user, record, release);
    chunk.writeReleased();
    poisonSmallBlock(user, chunk.size);
    slot.store(record.released(release.id, true));
    if ((thread.releasedBytes += run.slotBytes) >= bytesCountedAtOnce) [[unlikely]]
      countReleased(std::exchange(thread.releasedBytes, 0));
    return;
  }
  SlotCache &cache = thread.caches[run.sizeClass];
  if (!cache.canPut() || !slot.replaceFresh(record, record.claimed())) [[unlikely]]
    return retireWithCare(user, record, release);
  cache.put({user, &slot});
  chunk.writeReleased();
  slot.store(record.released(release.id, false));
}

/// Whether the fast path may release a block with this record, in this state.
constexpr bool isOrdinary(Record record, State state) {
  return record.isPlainly(state, Record::alignShift, Record::isEarly, Record::holdsPool,
                          Record::describesModule);
}

template <class FindEvent>
[[gnu::always_inline]] inline void releaseSmall(void *pointer, Form form, size_t size,
                                                Caller caller, FindEvent findEvent) {
  const Address user = addressOf(pointer);
  __builtin_prefetch(pointerTo(user - Chunk::headBytes), 1);
  ThreadState *thread = currentThread;
  const SmallBlock block(user);
  if (!thread || !block) [[unlikely]]
    return pointer ? releaseInGeneral(user, form, size, 0, caller) : void();
  const Record record = block.slot().load();
  Event *release = nullptr;
  if (isOrdinary(record, State::Live)) [[likely]] {
    release = thread->expected.pointer == user ? thread->expected.event : findEvent(*thread);
    if (!release) [[unlikely]]
      return releaseUnguessed(pointer, form, size, caller);
  } else if (isOrdinary(record, State::Releasing)) {
    release = &eventWithId(record[Record::release]);
  } else {
    return releaseInGeneral(user, form, size, 0, caller);
  }
  const Event &origin = eventWithId(record[Record::origin]);
  if (release->cleanAtCall.load(std::memory_order_relaxed) !=
          release->pairWith(origin, familyOf(form)) ||
      (size != noSize && size != record[Record::size])) [[unlikely]]
    return releaseInGeneral(user, form, size, 0, caller);
  thread->expected.pointer = 0;
  retireSmall(*thread, user, block.slot(), record, *block.span, *release, origin.tag);
}

[[gnu::always_inline]] inline void release(void *pointer, Form form, size_t size, Caller caller) {
  releaseSmall(pointer, form, size, caller,
               [=](ThreadState &thread)
                   __attribute__((always_inline)) { return thread.guessedCallOf(caller, form); });
}

} // namespace heapwarden
