// Allocation. The common case is here, to be inlined into each entry point; it takes no lock.
#pragma once

#include "runtime/check/epoch.h"
#include "runtime/check/thread_state.h"
#include "runtime/heap/shadow.h"
#include "runtime/heap/tuning.h"

namespace heapwarden {

/// Every case. `alignment` is a power of two, or 0 for the default. Sets errno on failure.
void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller);
/// A mapping gets `spare` bytes of room to grow.
void *allocateFor(Event &origin, size_t size, size_t alignment, size_t spare = 0);

/// Opens the thread's next slot, or else calls `Otherwise(size, origin)`. It is a function of its
/// own, reached by a jump, so that neither it nor the entry point runs out of registers.
template <auto Otherwise>
[[gnu::noinline]] void *openNextSlot(size_t size, Event &origin, ThreadState &thread) {
  size_t room = size;
  // As a branch, this lets the processor find the slot while it still confirms the stack.
  if (origin.extraGap) [[unlikely]] {
    asm("");
    room += origin.extraGap;
  }
  SlotCache &cache = thread.caches[sizeClassFor(room)];
  if (origin.isEarly || !cache.canTake()) [[unlikely]]
    return Otherwise(size, origin);
  const FreeSlot slot = cache.next();
  // A chunk of another alignment fails this too, and is then looked at properly.
  if (const Record old = slot.record->load();
      old.word && !Chunk(slot.user, old[Record::size]).releasedIsIntact()) [[unlikely]]
    return Otherwise(size, origin);
  cache.dropNext(size);
  slot.record->store(Record::taken());
  Chunk(slot.user, size).writeFresh(origin.tag);
  if (hasShadow)
    unpoisonSmallBlock(slot.user, size);
  const Record live = Record::opened(origin.id, epochForNewBlock(), size);
  slot.record->store(live);
  thread.newest = {slot, live, &origin};
  return pointerTo(slot.user);
}

void *allocateSlowly(size_t size, Event &origin);

/// Null unless the block is small, and its stack is the one guessed.
[[gnu::always_inline]] inline Event *guessedOriginOf(size_t size, Form form, Caller caller) {
  return currentThread && size < tuning.smallSizeEnd ? currentThread->guessedCallOf(caller, form)
                                                     : nullptr;
}

/// For a small size, in a thread that has a state.
[[gnu::always_inline]] inline void *allocateSmall(size_t size, Form form, Event &origin) {
  if (form != __heapwarden_form_calloc)
    return openNextSlot<allocateSlowly>(size, origin, *currentThread);
  void *block = openNextSlot<allocateSlowly>(size, origin, *currentThread);
  return block ? memset(block, 0, size) : nullptr;
}

[[gnu::always_inline]] inline void *allocate(size_t size, Form form, Caller caller) {
  if (Event *origin = guessedOriginOf(size, form, caller)) [[likely]]
    return allocateSmall(size, form, *origin);
  return allocateInGeneral(size, 0, form, caller);
}

} // namespace heapwarden
