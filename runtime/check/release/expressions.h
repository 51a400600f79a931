// What the hooks add: the expression that made a block, and the one about to release it. These are
// kept apart from the functions that serve and take back the memory, which a class may choose.
#pragma once

#include "runtime/check/guess.h"
#include "runtime/check/release/trial.h"

namespace heapwarden {

/// Returns whether the expression may go ahead.
int judgeExpression(Address pointer, Event &release);

// These are tails of the hooks. They take an Action apart, so that it stays in its registers.
void noteMadeEarlier(Address pointer, const char *site, const char *type, uint64_t traits);
int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits);

/// The expression that was last judged with this pointer, if that is not a block's start.
Event *takeUnplacedRelease(Address pointer);

/// False unless the hook before this one, at the same stack, said the same of its block.
[[gnu::always_inline]] inline bool refineAsBefore(RecordSlot &slot, Record live,
                                                  const Event &origin, size_t size,
                                                  const Action &action) {
  const Event *known = origin.refinement.load(std::memory_order_acquire);
  if (known->action != action ||
      (!usually(size == action.typeSize()) && action.form() == __heapwarden_form_new)) [[unlikely]]
    return false;
  // A constructor may have handed its object to a thread that is deleting it by now.
  if (!usually(isSingleThreaded()) && known->family != Family::Malloc) [[unlikely]]
    return slot.replaceFresh(live, live.refined(known->id));
  slot.store(live.refined(known->id));
  return true;
}

[[gnu::always_inline]] inline void noteMade(Address pointer, const Action &action) {
  const auto earlier = [&] { noteMadeEarlier(pointer, action.site, action.type, action.traits); };
  const ThreadState *thread = currentThread;
  if (!thread || thread->newest.slot.user != pointer) [[unlikely]]
    return earlier();
  RecordSlot &slot = *thread->newest.slot.record;
  const Record live = slot.load();
  if (live.word != thread->newest.record.word ||
      !refineAsBefore(slot, live, *thread->newest.origin, live[Record::size], action)) [[unlikely]]
    earlier();
}

/// Judges an expression whose destructors are about to run.
int announceRelease(Address pointer, Event &release);

[[gnu::always_inline]] inline int noteReleasing(Address pointer, ThreadState &thread,
                                                Event &release) {
  if (!release.goesStraightToCall) [[unlikely]]
    return announceRelease(pointer, release);
  thread.expected = {pointer, &release};
  return true;
}

[[gnu::always_inline]] inline int noteGuessedReleasing(Address pointer, const char *site,
                                                       const char *type, uint64_t traits,
                                                       ThreadState &thread, Event &release) {
  if (release.action != Action{site, type, traits}) [[unlikely]]
    return noteUnguessedReleasing(pointer, site, type, traits);
  return noteReleasing(pointer, thread, release);
}

[[gnu::always_inline]] inline int noteReleasing(Address pointer, const Action &action) {
  if (!pointer) [[unlikely]]
    return true;
  __builtin_prefetch(pointerTo(pointer - Chunk::headBytes), 1);
  ThreadState *thread = currentThread;
  if (!thread) [[unlikely]]
    return noteUnguessedReleasing(pointer, action.site, action.type, action.traits);
  return Guess<noteGuessedReleasing, noteUnguessedReleasing, Address, const char *, const char *,
               uint64_t>::start(pointer, action.site, action.type, action.traits, *thread);
}

} // namespace heapwarden
