// What the hooks add: the expression that made a block, and the one about to release it. These are
// kept apart from the functions that serve and take back the memory, which a class may choose.
#pragma once

#include "runtime/check/release/trial.h"
#include "runtime/check/thread_state.h"

namespace heapwarden {

/// Returns whether the expression may go ahead.
int judgeExpression(Address pointer, Event &release);

// These take an Action apart, so that their arguments fit in registers and they can be tail calls.
void noteMadeInGeneral(Address pointer, const char *site, const char *type, uint64_t traits,
                       Caller caller);
int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits,
                           Caller caller);

/// The expression that was last judged with this pointer, if that is not a block's start.
Event *takeUnplacedRelease(Address pointer);

[[gnu::always_inline]] inline void noteMade(Address pointer, const Action &action, Caller caller) {
  const SmallBlock block(pointer);
  if (const Record record = block.record;
      record.isPlainly(State::Live, Record::holdsPool, Record::alignShift)) [[likely]] {
    const Event *known =
        eventWithId(record[Record::origin]).refinement.load(std::memory_order_acquire);
    // A constructor may have handed its object to a thread that is deleting it by now.
    if (known->action == action &&
        (record[Record::size] == action.typeSize() || action.form() != __heapwarden_form_new) &&
        block.slot->replace(record, record.refined(known->id))) [[likely]]
      return;
  }
  noteMadeInGeneral(pointer, action.site, action.type, action.traits, caller);
}

/// Whether no code of the program's runs between the hook and the release function. Such an
/// expression is judged together with its call, which looks the block up only once.
inline bool goesStraightToCall(const Action &action) {
  constexpr uint64_t telling =
      __heapwarden_global_delete | __heapwarden_has_destructor | __heapwarden_may_destroy;
  return action.form() == __heapwarden_form_free ||
         ((action.traits & telling) == __heapwarden_global_delete && operatorsAreOurs);
}

[[gnu::always_inline]] inline int noteReleasing(Address pointer, ThreadState &thread,
                                                Event &release) {
  if (goesStraightToCall(release.action)) {
    thread.expected = {pointer, &release};
    return true;
  }
  const SmallBlock block(pointer);
  const Record record = block.record;
  if (record.isPlainly(State::Live, Record::holdsPool, Record::alignShift) &&
      release.cleanAtExpression.load(std::memory_order_relaxed) ==
          release.pairWith(eventWithId(record[Record::origin]), {}) &&
      block.slot->replace(record, record.announced(release.id))) [[likely]]
    return true;
  return judgeExpression(pointer, release);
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
