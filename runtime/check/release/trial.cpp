#include "runtime/check/release/trial.h"

#include "runtime/check/release/pool_objects.h"
#include "runtime/check/release/private_operators.h"
#include "runtime/check/release/release_faults.h"
#include "runtime/event/array_count.h"
#include "runtime/platform/linux/system_call.h"

namespace heapwarden {
namespace {

Wording wordingOf(const Event &event) {
  const Action &action = event.action;
  return {event.family,
          event.isNewExpression(),
          {action.typeSize(), event.typeKey, action.has(__heapwarden_is_class),
           action.has(__heapwarden_is_void), action.has(__heapwarden_has_destructor),
           action.has(__heapwarden_has_virtual_destructor), action.has(__heapwarden_has_no_base)}};
}

/// A busy block is being released by another thread, which is soon done.
Block settledBlockAt(Address pointer) {
  constexpr int mostWaits = 10000;
  Block block = blockAt(pointer);
  for (int waits = 0; block.state() == State::Busy && waits < mostWaits; ++waits) {
    systemCall(SYS_sched_yield);
    block = blockAt(pointer);
  }
  return block;
}

Place placeOf(Address pointer, const Block &block, const Event &origin) {
  if (pointer == block.user)
    return Place::Start;
  const bool followsCount = origin.isNewExpression()
                                ? pointer == block.user + origin.action.countBytes()
                                : block.record.inUse() && origin.served == Family::NewArray &&
                                      followsArrayCount(block, pointer, 0);
  if (followsCount)
    return Place::AfterArrayCount;
  return block.bytes().contains(pointer) ? Place::Inside : Place::Outside;
}

BlockFacts factsOfBlock(const Trial &trial) {
  BlockFacts facts;
  if (trial.poolObject)
    facts.poolObject = wordingOf(*trial.poolObject);
  if (!trial.block)
    return facts;
  const Event &origin = trial.origin();
  facts.state = trial.block.state();
  facts.place = placeOf(trial.pointer, trial.block, origin);
  facts.made = wordingOf(origin);
  facts.served = origin.served;
  facts.size = trial.block.size;
  facts.alignment = origin.call->action.alignment();
  facts.hasArrayCount = origin.isNewExpression() && origin.action.countBytes();
  facts.holdsPool = trial.block.holdsPool();
  facts.isFamilyInDoubt = !origin.id || (trial.call && origin.served != trial.call->family &&
                                         mayHavePassedPrivateOperator(origin, trial.release));
  return facts;
}

ReleaseFacts factsOfRelease(const Trial &trial) {
  const Action &action = trial.release.action;
  return {wordingOf(trial.release),
          operatorsAreOurs && action.has(__heapwarden_global_delete) &&
              !action.has(__heapwarden_has_virtual_destructor),
          action.has(__heapwarden_may_destroy), trial.call};
}

Event *poolObjectOf(const Trial &trial) {
  if (trial.call || !trial.release.isNewExpression() || (trial.block && !trial.block.holdsPool()))
    return nullptr;
  Event *object = takePoolObject(trial.pointer);
  const auto isReleasedAs = [&](const Event &made) {
    return made.family == trial.release.family && made.typeKey == trial.release.typeKey &&
           made.action.typeSize() == trial.release.action.typeSize();
  };
  // A slab's first object shares its address, and may never have been deleted.
  return object && trial.block && isReleasedAs(trial.origin()) && !isReleasedAs(*object) ? nullptr
                                                                                         : object;
}

} // namespace

Trial::Trial(Address pointer, Event &release, std::optional<CallFacts> call, Caller caller)
    : pointer(pointer), release(release), call(call), block(settledBlockAt(pointer)) {
  poolObject = poolObjectOf(*this);
  verdict = judge(factsOfBlock(*this), factsOfRelease(*this));
  if (verdict.fault)
    reportReleaseFault(*this, caller);
  else if (verdict.matches && !call && !release.hasMatched)
    release.hasMatched = true;
}

} // namespace heapwarden
