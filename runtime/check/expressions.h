// What the hooks add: the expression that made a block, and the one about to release it. These are
// kept apart from the functions that serve and take back the memory, which a class may choose.
#pragma once

#include "runtime/check/thread_state.h"

namespace heapwarden {

/// False where the program has replaced any global operator new or delete.
inline constinit bool operatorsAreOurs = false;

/// Returns whether the release may go ahead.
int judgeExpression(Address pointer, Event &release);

// These take an Action apart, so that their arguments fit in registers and they can be tail calls.
void noteMadeInGeneral(Address pointer, const char *site, const char *type, uint64_t traits,
                       Caller caller);
int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits,
                           Caller caller);

/// The expression that last announced this pointer, if the pointer is not a block's start.
Event *takeUnplacedRelease(Address pointer);

[[gnu::always_inline]] inline void noteMade(Address pointer, const Action &action, Caller caller) {
  const SmallBlock block(pointer);
  if (const Record record = block.record;
      record.isPlainly(State::Live, Record::holdsPool, Record::alignShift)) [[likely]] {
    const Event *known =
        eventWithId(record[Record::origin]).refinement.load(std::memory_order_acquire);
    if (known->action == action && (record[Record::size] == action.typeSize() ||
                                    action.form() != __heapwarden_form_new)) [[likely]]
      return block.slot->store(record.with(Record::origin, known->id));
  }
  noteMadeInGeneral(pointer, action.site, action.type, action.traits, caller);
}

[[gnu::always_inline]] inline int noteReleasing(Address pointer, Event &release) {
  const SmallBlock block(pointer);
  const Record record = block.record;
  if (!record.isPlainly(State::Live, Record::holdsPool, Record::alignShift) ||
      !release.hasMatched ||
      (eventWithId(record[Record::origin]).signature ^ release.signature) & release.signatureMask)
      [[unlikely]]
    return judgeExpression(pointer, release);
  block.slot->store(record.with(Record::state, State::Releasing).with(Record::release, release.id));
  return true;
}

[[gnu::always_inline]] inline int noteReleasing(Address pointer, const Action &action,
                                                Caller caller) {
  if (!pointer)
    return true;
  __builtin_prefetch(pointerTo(pointer - Chunk::headBytes), 1);
  __builtin_prefetch(pointerTo(pointer + 48), 1);
  ThreadState *thread = currentThread;
  Event *release = thread ? thread->guessedEventOf(caller, action) : nullptr;
  if (!release) [[unlikely]]
    return noteUnguessedReleasing(pointer, action.site, action.type, action.traits, caller);
  return noteReleasing(pointer, *release);
}

} // namespace heapwarden
