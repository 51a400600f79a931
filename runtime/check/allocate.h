// Allocation. The common case is here, to be inlined into each entry point; it takes no lock.
#pragma once

#include "runtime/check/epoch.h"
#include "runtime/check/guess.h"
#include "runtime/check/shapes.h"
#include "runtime/heap/tuning.h"

namespace heapwarden {

/// Every case. `alignment` is a power of two, or 0 for the default. Sets errno on failure.
void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller);
/// A mapping gets `spare` bytes of room to grow.
void *allocateFor(Event &origin, size_t size, size_t alignment, size_t spare = 0);

template <auto Otherwise> struct Opening {
  template <bool WithShadow, size_t Length> struct Path {
    [[gnu::noinline]] static void *run(size_t size, Event &origin, ThreadState &thread) {
      constexpr auto anyLength = Path<WithShadow, 0>::run;
      if (Length && !Chunk::hasLength(size, Length)) [[unlikely]] {
        origin.shape.store(0, std::memory_order_relaxed);
        return anyLength(size, origin, thread);
      }
      size_t room =
          Length && !WithShadow ? Length - Chunk::headBytes - Chunk::leastTailBytes : size;
      // As a branch, this lets the processor find the slot while it still confirms the stack.
      if (WithShadow && origin.extraGap) [[unlikely]] {
        asm("");
        room += origin.extraGap;
      }
      SlotCache &cache = thread.caches[sizeClassFor(room, WithShadow)];
      if ((!Length && origin.isEarly) || !cache.canTake()) [[unlikely]]
        return Otherwise(size, origin);
      const FreeSlot slot = cache.next();
      const auto isIntact = [&](size_t oldSize) __attribute__((always_inline)) {
        return Chunk::ofLength<Length>(slot.user, oldSize).releasedIsIntact();
      };
      // Where a class has one length, the check need not wait for the old record. A chunk of
      // another length or alignment fails it, and is then looked at closer.
      const bool hasOneLength = !WithShadow && usually(Chunk::bytesFor(size) <= largestExactSlot);
      if (const Record old = slot.record->load();
          usually(old.word != 0) && !(hasOneLength ? isIntact(size) : isIntact(old[Record::size])))
          [[unlikely]]
        return Length ? anyLength(size, origin, thread) : Otherwise(size, origin);
      const Chunk chunk = Chunk::ofLength<Length>(slot.user, size);
      cache.dropNext(chunk.bytes(), WithShadow);
      slot.record->store(Record::taken());
      chunk.writeFresh(origin.tag);
      if (WithShadow)
        unpoisonSmallBlock(chunk);
      const Record live = Record::opened(origin.id, epochForNewBlock(), size);
      slot.record->store(live);
      thread.newest = {slot, live, &origin};
      return pointerTo(slot.user);
    }
  };
};

/// Opens the thread's next slot, or else calls `Otherwise(size, origin)`. That work is a function
/// of its own, reached by a jump, so that neither it nor the entry point runs out of registers.
template <auto Otherwise>
[[gnu::always_inline]] inline void *openNextSlot(size_t size, Event &origin, ThreadState &thread) {
  return pathFor<Opening<Otherwise>::template Path>(origin)(size, origin, thread);
}

void *allocateSlowly(size_t size, Event &origin);

/// For a small size, in a thread that has a state.
template <auto Slowly = allocateSlowly>
[[gnu::always_inline]] inline void *allocateSmall(size_t size, Form form, Event &origin,
                                                  ThreadState &thread) {
  if (form != __heapwarden_form_calloc)
    return openNextSlot<Slowly>(size, origin, thread);
  void *block = openNextSlot<Slowly>(size, origin, thread);
  return block ? memset(block, 0, size) : nullptr;
}

/// The fast path of one form. `InGeneral` takes every case, and `Slowly` those of a known event.
template <Form Called, auto InGeneral = allocateInGeneral, auto Slowly = allocateSlowly>
class Allocation {
public:
  /// Only as the tail of an entry point.
  [[gnu::always_inline]] static void *start(size_t size) {
    ThreadState *thread = currentThread;
    if (!thread || size >= tuning.smallSizeEnd) [[unlikely]]
      return unguessed(size);
    return Guess<guessed, unguessed, size_t>::start(size, *thread);
  }

private:
  [[gnu::noinline]] static void *unguessed(size_t size) {
    return InGeneral(size, 0, Called, thisCaller());
  }

  [[gnu::always_inline]] static void *guessed(size_t size, ThreadState &thread, Event &origin) {
    if (!isCallOf(origin, Called)) [[unlikely]]
      return unguessed(size);
    return allocateSmall<Slowly>(size, Called, origin, thread);
  }
};

} // namespace heapwarden
