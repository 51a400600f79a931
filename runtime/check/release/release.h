// free and operator delete. The common case is here, to be inlined into each entry point.
#pragma once

#include "runtime/check/guess.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/shapes.h"

#include <utility>

namespace heapwarden {

/// The size given to a release function that is given none.
constexpr size_t noSize = ~size_t{0};

/// Every case. `alignment` is 0 in the default forms.
void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller);

/// Releases a block that has been judged. False if another thread has changed its record since.
bool retire(Block block, const Event &release);

/// For a clean pair whose chunk is damaged, or whose block another thread has released first.
void retireWithCare(Address user, Record judged, Event &release);
void quarantineSmall(Address user);

template <bool WithShadow, size_t Length> struct Retiring {
  [[gnu::noinline]] static void run(Address user, Record record, const Span &span, RecordSlot &slot,
                                    Event &release, uint32_t tag) {
    if (Length && !Chunk::hasLength(record[Record::size], Length)) [[unlikely]]
      return Retiring<WithShadow, 0>::run(user, record, span, slot, release, tag);
    const Chunk chunk = Chunk::ofLength<Length>(user, record[Record::size]);
    if (!chunk.frameIsIntact(tag) || !slot.replaceFresh(record, record.claimed())) [[unlikely]]
      return retireWithCare(user, record, release);
    chunk.writeReleased();
    if (WithShadow)
      poisonSmallBlock(chunk);
    // Once the block is released, another thread's sweep may give its run to another use.
    const size_t slotBytes = span.slotBytes;
    slot.store(record.released(release.id, WithShadow));
    ThreadState &thread = *currentThread;
    if (WithShadow) {
      if ((thread.releasedBytes += slotBytes) >= bytesCountedAtOnce) [[unlikely]]
        countReleased(std::exchange(thread.releasedBytes, 0));
    } else if (SlotCache &cache = thread.caches[span.sizeClass]; cache.canPut()) [[likely]] {
      cache.put({user, &slot});
    } else {
      quarantineSmall(user);
    }
  }
};

/// Releases a small block whose pair of events is known to be clean.
[[gnu::always_inline]] inline void retireSmall(Address user, Record record, const Span &run,
                                               RecordSlot &slot, const Event &origin,
                                               Event &release) {
  pathFor<Retiring> (*origin.call)(user, record, run, slot, release, origin.tag);
}

/// Whether the fast path may release a block with this record, in this state.
constexpr bool isOrdinary(Record record, State state) {
  return record.isPlainly(state, Record::alignShift, Record::isEarly, Record::holdsPool,
                          Record::describesModule);
}

/// The fast path of one release function.
template <Form Called, bool IsSized = false> class Release {
public:
  /// Only as the tail of an entry point.
  [[gnu::always_inline]] static void start(void *pointer, size_t size = noSize) {
    const Address user = addressOf(pointer);
    __builtin_prefetch(pointerTo(user - Chunk::headBytes), 1);
    const SmallBlock block(user);
    if (!block) [[unlikely]]
      return pointer ? inGeneral(user, size) : void();
    const Span &run = *block.span;
    RecordSlot &slot = block.slot();
    // The chunk's end is needed next, and need not wait until the record has come.
    __builtin_prefetch(pointerTo(user + run.slotBytes - 2 * Chunk::headBytes), 1);
    const Record record = slot.load();
    ThreadState *thread = currentThread;
    if (!thread || (IsSized && size != record[Record::size])) [[unlikely]]
      return inGeneral(user, size);
    if (isOrdinary(record, State::Live)) [[likely]] {
      if (thread->expected.pointer != user)
        return guess(user, record, &run, &slot, *thread);
      return finish(user, record, &run, &slot, *thread, *thread->expected.event);
    }
    if (!isOrdinary(record, State::Releasing)) [[unlikely]]
      return inGeneral(user, record);
    finish(user, record, &run, &slot, *thread, eventWithId(record[Record::release]));
  }

private:
  [[gnu::noinline]] static void inGeneral(Address user, size_t size) {
    releaseInGeneral(user, Called, size, 0, thisCaller());
  }

  /// Once the size that was given is known to be the record's.
  [[gnu::always_inline]] static void inGeneral(Address user, Record record) {
    inGeneral(user, IsSized ? record[Record::size] : noSize);
  }

  [[gnu::always_inline]] static void finish(Address user, Record record, const Span *run,
                                            RecordSlot *slot, ThreadState &thread, Event &release) {
    const Event &origin = eventWithId(record[Record::origin]);
    if (!release.isCleanAtCall(origin, familyOf(Called))) [[unlikely]]
      return inGeneral(user, record);
    thread.expected.pointer = 0;
    retireSmall(user, record, *run, *slot, origin, release);
  }

  [[gnu::noinline]] static void unguessed(Address user, Record record, const Span *run,
                                          RecordSlot *slot) {
    // With a temporary in its frame, Clang would make no tail call.
    static constexpr Action action = Action::call(Called);
    ThreadState &thread = *currentThread;
    finish(user, record, run, slot, thread, thread.eventOf(thisCaller(), action));
  }

  [[gnu::always_inline]] static void guessed(Address user, Record record, const Span *run,
                                             RecordSlot *slot, ThreadState &thread,
                                             Event &release) {
    if (!isCallOf(release, Called)) [[unlikely]]
      return unguessed(user, record, run, slot);
    finish(user, record, run, slot, thread, release);
  }

  [[gnu::noinline]] static void guess(Address user, Record record, const Span *run,
                                      RecordSlot *slot, ThreadState &thread) {
    Guess<guessed, unguessed, Address, Record, const Span *, RecordSlot *>::start(user, record, run,
                                                                                  slot, thread);
  }
};

} // namespace heapwarden
