// What the hooks add: the expression that made a block, and the one about to release it. These are
// kept apart from the functions that serve and take back the memory, which a class may choose.
#pragma once

#include "runtime/check/release/trial.h"
#include "runtime/check/thread_state.h"

namespace heapwarden {

/// Returns whether the expression may go ahead.
int judgeExpression(Address pointer, Event &release);

// These take an Action apart, so that their arguments fit in registers and they can be tail calls.
void noteMadeEarlier(Address pointer, const char *site, const char *type, uint64_t traits,
                     Caller caller);
int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits,
                           Caller caller);

/// The expression that was last judged with this pointer, if that is not a block's start.
Event *takeUnplacedRelease(Address pointer);

/// False unless the hook before this one, at the same stack, said the same of its block.
[[gnu::always_inline]] inline bool refineAsBefore(RecordSlot &slot, Record live,
                                                  const Event &origin, size_t size,
                                                  const Action &action) {
  const Event *known = origin.refinement.load(std::memory_order_acquire);
  if (known->action != action ||
      (size != action.typeSize() && action.form() == __heapwarden_form_new))
    return false;
  // A constructor may have handed its object to a thread that is deleting it by now.
  if (known->family != Family::Malloc)
    return slot.replaceFresh(live, live.refined(known->id));
  slot.store(live.refined(known->id));
  return true;
}

[[gnu::always_inline]] inline void noteMade(Address pointer, const Action &action, Caller caller) {
  if (const ThreadState *thread = currentThread) [[likely]]
    if (const auto &[slot, live, origin] = thread->newest;
        slot.user == pointer && pointer && slot.record->load().word == live.word &&
        refineAsBefore(*slot.record, live, *origin, live[Record::size], action)) [[likely]]
      return;
  noteMadeEarlier(pointer, action.site, action.type, action.traits, caller);
}

/// Judges an expression whose destructors are about to run.
int announceRelease(Address pointer, Event &release);

[[gnu::always_inline]] inline int noteReleasing(Address pointer, ThreadState &thread,
                                                Event &release) {
  if (!release.goesStraightToCall)
    return announceRelease(pointer, release);
  thread.expected = {pointer, &release};
  return true;
}

[[gnu::always_inline]] inline int noteReleasing(Address pointer, const Action &action,
                                                Caller caller) {
  if (!pointer)
    return true;
  __builtin_prefetch(pointerTo(pointer - Chunk::headBytes), 1);
  ThreadState *thread = currentThread;
  Event *release = thread ? thread->guessedEventOf(caller, action) : nullptr;
  if (!release) [[unlikely]]
    return noteUnguessedReleasing(pointer, action.site, action.type, action.traits, caller);
  return noteReleasing(pointer, *thread, *release);
}

} // namespace heapwarden
