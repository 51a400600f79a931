// Tying a new-expression, or a call in rewritten code, to its block.
#include "runtime/check/epoch.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/release/expressions.h"
#include "runtime/check/release/pool_objects.h"
#include "runtime/event/array_count.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/processor.h"

unsigned long __heapwarden_replaceable = 0;

namespace heapwarden {
namespace {

/// Whether the expression's result is the whole block, not a part of a pool that it holds.
bool fillsBlock(const Block &block, Address pointer, const Action &action) {
  const size_t offset = pointer - block.user;
  const size_t elementBytes = action.typeSize();
  if (action.form() == __heapwarden_form_new)
    return offset == 0 && block.size == elementBytes;
  return elementBytes && (offset == 0 ? block.size % elementBytes == 0
                                      : followsArrayCount(block, pointer, elementBytes));
}

/// An operator new that adds a header, or rounds the size up, still makes a block for each object.
/// Such a block is named after its object in reports, but is judged as a pool.
bool isOnlyObjectIn(const Block &block, Address pointer, const Action &action) {
  constexpr size_t mostOverhead = 128;
  const size_t offset = pointer - block.user;
  return offset <= std::min(mostOverhead, block.size) &&
         (action.form() == __heapwarden_form_new_array ||
          block.size - offset - action.typeSize() < mostOverhead);
}

/// Room for an element beyond either end, and twice as much before the next block as after this
/// one.
void widenGapOfArray(const Block &block, Event &call, size_t elementBytes) {
  constexpr size_t largestWithinUsualGap = 8;
  const bool isArray = call.family == Family::NewArray || block.size >= 2 * elementBytes;
  if (hasShadow && isArray && elementBytes > largestWithinUsualGap)
    call.extraGap = std::min(3 * elementBytes, largestExtraGap);
}

/// `block` is as it was when the expression ended. By now another thread may be deleting it.
void refine(const Block &block, const Action &action) {
  const Event &refined = refineEvent(eventWithId(block.record[Record::origin]), action);
  widenGapOfArray(block, *refined.call, action.typeSize());
  // A class may keep a deleted object's block, and hand it out again.
  const bool isUsedAgain =
      block.state() != State::Live && eventWithId(block.record[Record::origin]).isNewExpression();
  block.slot->amend([&](Record record) {
    return (isUsedAgain ? record.revived(epochForNewBlock()) : record).refined(refined.id);
  });
}

void distrustType(const Block &block) {
  if (block.record.inUse() && !block.holdsPool())
    block.slot->amend([](Record record) { return record.turnedPool(); });
}

void notePlacement(const Block &block, Address pointer, const Action &action) {
  takePoolObject(pointer);
  if (!block.record.inUse())
    return;
  const Event &origin = eventWithId(block.record[Record::origin]);
  if (origin.isNewExpression() && pointer == block.user + origin.action.countBytes() &&
      origin.action.type != action.type)
    distrustType(block);
}

/// A delete is accused of the wrong type, where the sizes are equal, only if the object that it
/// replaced had a destructor and perhaps a base class.
void noteReplaceable(const Action &action) {
  const std::atomic_ref replaceable(__heapwarden_replaceable);
  const unsigned long bit = HEAPWARDEN_SIZE_BIT(action.typeSize());
  if (action.has(__heapwarden_has_destructor) && !action.has(__heapwarden_has_no_base) &&
      !(replaceable.load(std::memory_order_relaxed) & bit))
    replaceable |= bit;
}

[[gnu::noinline]] void tie(Address pointer, const Action &action, Caller caller) {
  const Block block = blockAt(pointer);
  if (action.form() == __heapwarden_form_placement_new)
    return notePlacement(block, pointer, action);
  // A constructor may have deleted its own object.
  if (hostAllocator || block.state() == State::Released || block.state() == State::Busy)
    return;
  const Family family = familyOf(action.form());
  const Event *origin = block ? &eventWithId(block.record[Record::origin]) : nullptr;
  if (family == Family::Malloc) {
    if (block.state() == State::Live && pointer == block.user && !origin->isNewExpression())
      refine(block, action);
    return;
  }
  noteReplaceable(action);
  const bool isFreeToClaim = origin && !block.holdsPool() &&
                             (!origin->isNewExpression() || block.state() != State::Live ||
                              (origin->family == family && origin->action.type == action.type));
  if (isFreeToClaim && fillsBlock(block, pointer, action))
    return refine(block, action.withCountBytes(pointer - block.user));
  if (isFreeToClaim && !origin->isNewExpression() && isOnlyObjectIn(block, pointer, action))
    refine(block, action);
  distrustType(blockAt(pointer));
  rememberPoolObject(pointer, ThreadLease().eventOf(caller, action));
}

[[gnu::noinline]] void noteMadeInGeneral(Address pointer, const char *site, const char *type,
                                         uint64_t traits) {
  if (!pointer)
    return;
  const Block block = blockAt(pointer);
  const bool isEarly = block.record.inUse() && block.record[Record::isEarly];
  if (!isEarly && pointer == block.user && block.record.isPlainly(State::Live, Record::holdsPool) &&
      refineAsBefore(*block.slot, block.record, eventWithId(block.record[Record::origin]),
                     block.size, {site, type, traits}))
    return;
  tie(pointer, {site, type, traits}, thisCaller());
  if (isEarly)
    scrubDeadFrames();
}

} // namespace

void noteMadeEarlier(Address pointer, const char *site, const char *type, uint64_t traits) {
  if (const SmallBlock block(pointer); block) [[likely]]
    if (const Record record = block.slot().load();
        record.isPlainly(State::Live, Record::holdsPool, Record::alignShift) &&
        refineAsBefore(block.slot(), record, eventWithId(record[Record::origin]),
                       record[Record::size], {site, type, traits})) [[likely]]
      return;
  noteMadeInGeneral(pointer, site, type, traits);
}

} // namespace heapwarden
