// What the hooks add: the expression that made a block, and the one about to release it. These are
// kept apart from the functions that serve and take back the memory, which a class may choose.
#pragma once

#include "runtime/check/thread_state.h"

namespace heapwarden {

/// False where the program has replaced any global operator new or delete.
inline constinit bool operatorsAreOurs = false;

void noteMadeInGeneral(Address pointer, const Action &action, Caller caller);

/// Returns whether the release may go ahead.
bool judgeExpression(Address pointer, Event &release);

/// The expression that last announced this pointer, if the pointer is not a block's start.
Event *takeUnplacedRelease(Address pointer);

[[gnu::always_inline]] inline void noteMade(Address pointer, const Action &action, Caller caller) {
  const Block block = blockAt(pointer);
  if (block.record.isPlainly(State::Live, Record::holdsPool) && pointer == block.user) [[likely]] {
    const Event *known =
        eventWithId(block.record[Record::origin]).refinement.load(std::memory_order_acquire);
    if (known && known->action == action && known->family == known->served &&
        (known->family != Family::New || block.size == action.typeSize())) [[likely]] {
      block.slot->store(block.record.with(Record::origin, known->id));
      return;
    }
  }
  if (pointer)
    noteMadeInGeneral(pointer, Action(action), caller);
}

[[gnu::always_inline]] inline void announce(const Block &block, State state, const Event &release) {
  block.slot->store(block.record.with(Record::state, state).with(Record::release, release.id));
}

[[gnu::always_inline]] inline bool noteReleasing(Address pointer, const Action &action,
                                                 Caller caller) {
  if (!pointer)
    return true;
  ThreadState *thread = currentThread;
  Event &release =
      thread ? thread->eventOf(caller, action) : ThreadLease().eventOf(caller, Action(action));
  const Block block = blockAt(pointer);
  if (block.record.isPlainly(State::Live, Record::holdsPool) && pointer == block.user &&
      release.hasMatched &&
      eventWithId(block.record[Record::origin]).signature == release.signature) [[likely]] {
    announce(block, State::Releasing, release);
    return true;
  }
  return judgeExpression(pointer, release);
}

} // namespace heapwarden
