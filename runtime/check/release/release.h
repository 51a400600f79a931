// free and operator delete. The common case is here, to be inlined into each entry point.
#pragma once

#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/thread_state.h"
#include "runtime/heap/shadow.h"

#include <utility>

namespace heapwarden {

/// The size given to a release function that is given none.
constexpr size_t noSize = ~size_t{0};

/// Every case. `alignment` is 0 in the default forms.
void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller);
void releaseUnguessed(void *pointer, Form form, size_t size, Caller caller);

/// Releases a block that has been judged. False if another thread has changed its record since.
bool retire(Block block, const Event &release);

/// False unless the judge has found this pair clean before, and the chunk is whole.
[[gnu::always_inline]] inline bool tryRetire(ThreadState &thread, const SmallBlock &block,
                                             Address user, const Event &release, Form form,
                                             size_t size) {
  const Record record = block.record;
  const Event &origin = eventWithId(record[Record::origin]);
  const Chunk chunk(user, record[Record::size]);
  const bool sweeps = hasShadow;
  SlotCache &cache = thread.caches[block.span->sizeClass];
  if (release.cleanAtCall.load(std::memory_order_relaxed) !=
          release.pairWith(origin, familyOf(form)) ||
      (size != noSize && size != chunk.size) || !chunk.frameIsIntact(origin.tag) ||
      !(sweeps || cache.canPut()) || !block.slot->replace(record, record.claimed())) [[unlikely]]
    return false;
  chunk.writeReleased();
  if (sweeps)
    poisonSmallBlock(user, chunk.size);
  block.slot->store(record.released(release.id, sweeps));
  if (!sweeps)
    cache.put({user, block.slot});
  else if ((thread.releasedBytes += block.span->slotBytes) >= bytesCountedAtOnce) [[unlikely]]
    countReleased(std::exchange(thread.releasedBytes, 0));
  return true;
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
  const Event *release = nullptr;
  if (thread && isOrdinary(block.record, State::Live)) [[likely]] {
    release = thread->expected.pointer == user ? thread->expected.event : findEvent(*thread);
    if (!release) [[unlikely]]
      return releaseUnguessed(pointer, form, size, caller);
  } else if (thread && isOrdinary(block.record, State::Releasing)) {
    release = &eventWithId(block.record[Record::release]);
  }
  if (release && tryRetire(*thread, block, user, *release, form, size)) [[likely]]
    thread->expected.pointer = 0;
  else if (pointer)
    releaseInGeneral(user, form, size, 0, caller);
}

[[gnu::always_inline]] inline void release(void *pointer, Form form, size_t size, Caller caller) {
  releaseSmall(pointer, form, size, caller,
               [=](ThreadState &thread)
                   __attribute__((always_inline)) { return thread.guessedCallOf(caller, form); });
}

} // namespace heapwarden
