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

/// Null where it takes more than the thread's next slot.
[[gnu::always_inline]] inline void *tryNextSlot(ThreadState &thread, const Event &origin,
                                                size_t size, Form form) {
  SlotCache &cache = thread.caches[sizeClassFor(size + origin.extraGap)];
  if (origin.isEarly || !cache.canTake()) [[unlikely]]
    return nullptr;
  const FreeSlot slot = cache.next();
  // A chunk of another alignment fails this too, and is then looked at properly.
  if (const Record old = slot.record->load();
      old.word && !Chunk(slot.user, old[Record::size]).releasedIsIntact()) [[unlikely]]
    return nullptr;
  cache.dropNext();
  const uint32_t tag = origin.tag;
  slot.record->store(Record::taken());
  Chunk(slot.user, size).writeFresh(tag);
  if (hasShadow)
    unpoisonSmallBlock(slot.user, size);
  slot.record->store(Record::opened(origin.id, epochForNewBlock(), size));
  if (!slot.user)
    __builtin_unreachable();
  return form == __heapwarden_form_calloc ? memset(pointerTo(slot.user), 0, size)
                                          : pointerTo(slot.user);
}

/// Null unless this is the common case.
[[gnu::always_inline]] inline void *tryAllocate(size_t size, Form form, Caller caller) {
  ThreadState *thread = currentThread;
  if (!thread || size >= tuning.smallSizeEnd) [[unlikely]]
    return nullptr;
  Event *origin = thread->guessedCallOf(caller, form);
  return origin ? tryNextSlot(*thread, *origin, size, form) : nullptr;
}

[[gnu::always_inline]] inline void *allocate(size_t size, Form form, Caller caller) {
  if (void *block = tryAllocate(size, form, caller)) [[likely]]
    return block;
  return allocateInGeneral(size, 0, form, caller);
}

} // namespace heapwarden
