// Allocation. The common case is here, to be inlined into each entry point; it takes no lock.
#pragma once

#include "runtime/check/epoch.h"
#include "runtime/check/thread_state.h"
#include "runtime/heap/tuning.h"

namespace heapwarden {

/// Every case. `alignment` is a power of two, or 0 for the default. Sets errno on failure.
void *allocateInGeneral(size_t size, size_t alignment, Form form, Caller caller);
void *allocateFor(Event &origin, size_t size, size_t alignment);

inline Record liveRecord(const Event &origin) {
  return Record::of(Record::state, State::Live) | Record::of(Record::origin, origin.id) |
         Record::of(Record::epoch, epochForNewBlock());
}

/// Null where it takes more than the thread's next slot.
[[gnu::always_inline]] inline void *tryNextSlot(ThreadState &thread, const Event &origin,
                                                size_t size, Form form) {
  SlotCache &cache = thread.caches[sizeClassFor(size)];
  if (origin.isYoung || !cache.canTake()) [[unlikely]]
    return nullptr;
  const FreeSlot slot = cache.next();
  const Chunk chunk(slot.user, size);
  // A chunk of another length or alignment fails this too, and is then looked at properly.
  if (const Record old = slot.record->load();
      old.word &&
      !(size <= largestTinySize ? chunk : Chunk(slot.user, old[Record::size])).releasedIsIntact())
      [[unlikely]]
    return nullptr;
  cache.dropNext();
  const uint32_t tag = origin.tag;
  slot.record->store(busyRecord);
  chunk.writeFresh(tag);
  slot.record->store(liveRecord(origin) | Record::of(Record::size, size));
  if (!slot.user)
    __builtin_unreachable();
  return form == __heapwarden_form_calloc ? memset(pointerTo(slot.user), 0, size)
                                          : pointerTo(slot.user);
}

/// Null unless this is the common case.
[[gnu::always_inline]] inline void *tryAllocate(size_t size, Form form, Caller caller) {
  ThreadState *thread = currentThread;
  if (!thread || size > largestTinySize) [[unlikely]]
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
