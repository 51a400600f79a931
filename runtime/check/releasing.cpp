// Judging a delete-expression before any destructor runs or an array count is read. Whatever is in
// doubt here is left to the release function, which sees what really becomes of the memory.
#include "runtime/check/damage.h"
#include "runtime/check/expressions.h"
#include "runtime/check/pool_objects.h"
#include "runtime/check/release.h"
#include "runtime/check/release_faults.h"
#include "runtime/finding/finding.h"

#include <utility>

namespace heapwarden {
namespace {

struct UnplacedRelease {
  /// Inverted, or the leak scan would take it for a reference.
  Address pointer = 0;
  Event *event = nullptr;
};
constinit thread_local UnplacedRelease unplaced;

void announce(const Block &block, State state, const Event &release) {
  block.slot->store(block.record.with(Record::state, state).with(Record::release, release.id));
}

bool has(const Event &event, __heapwarden_flag flag) { return event.action.has(flag); }

bool expectsArrayCount(const Event &release) {
  return release.family == Family::NewArray && has(release, __heapwarden_has_destructor);
}

bool haveSameType(const Event &origin, const Event &release) {
  const bool areClasses = has(origin, __heapwarden_is_class) && has(release, __heapwarden_is_class);
  return origin.action.typeSize() == release.action.typeSize() &&
         has(origin, __heapwarden_is_class) == has(release, __heapwarden_is_class) &&
         (!areClasses || origin.typeKey == release.typeKey || !origin.typeKey || !release.typeKey);
}

/// Whether the runtime's operator delete is certain to be given this very pointer.
bool reachesOurOperator(const Event &release) {
  return operatorsAreOurs && has(release, __heapwarden_global_delete) &&
         !has(release, __heapwarden_has_virtual_destructor);
}

/// The cause of a wrong-type-delete, or null. The two expressions are of one family.
std::optional<Cause> wrongTypeCause(const Event &origin, const Event &release) {
  const bool isArray = release.family == Family::NewArray;
  if (has(release, __heapwarden_is_void))
    return Cause::Void;
  if (!release.action.typeSize())
    return has(origin, __heapwarden_has_destructor) ? std::optional(Cause::Incomplete)
                                                    : std::nullopt;
  if (haveSameType(origin, release))
    return {};
  if (!isArray &&
      (has(release, __heapwarden_has_virtual_destructor) || has(release, __heapwarden_may_destroy)))
    return {};
  const bool areClasses = has(origin, __heapwarden_is_class) && has(release, __heapwarden_is_class);
  const bool sizesDiffer = origin.action.typeSize() != release.action.typeSize();
  // Code that was not rewritten may have put another type of the same size in its place.
  if (!sizesDiffer && has(origin, __heapwarden_has_no_base))
    return {};
  if (!has(origin, __heapwarden_has_destructor) && !(areClasses && sizesDiffer))
    return {};
  return isArray ? Cause::ArrayThroughBase : Cause::Base;
}

/// After a finding: lets the release go ahead, or, if it would read a count or step through the
/// elements wrongly, releases the block without it.
bool excuse(Address pointer, Event &release) {
  const Block block = blockAt(pointer);
  if (expectsArrayCount(release)) {
    retire(block, release);
    return false;
  }
  announce(block, State::Excused, release);
  return true;
}

/// A slab's first object shares its address, and may never have been deleted.
bool releasesSlab(const Block &block, const Event &object, const Event &release) {
  const Event *slab = block ? &eventWithId(block.record[Record::origin]) : nullptr;
  return slab && slab->signature == release.signature && slab->signature != object.signature;
}

bool judgePoolObject(Address pointer, Event &origin, Event &release) {
  if (origin.family == release.family) {
    // A pool's own code may well release an object's storage as raw bytes.
    const auto cause = has(release, __heapwarden_is_class) && !reachesOurOperator(release)
                           ? wrongTypeCause(origin, release)
                           : std::nullopt;
    if (cause)
      reportWrongType({}, origin, release, *cause);
    else if (!release.hasMatched)
      release.hasMatched = true;
    return !cause || !expectsArrayCount(release);
  }
  if (!haveSameType(origin, release))
    return true;
  reportMismatch({}, pointer, origin, release);
  // With a count in play, the class's operator would be given an address that it never handed out.
  return !has(origin, __heapwarden_has_destructor);
}

/// The count stands right before the first element, in the place of a front guard.
void checkArrayCount(const Block &block, Address firstElement) {
  size_t &count = pointerTo<size_t>(firstElement)[-1];
  const size_t elements = arrayShapeOf(block).value_or(ArrayShape{0, count}).elements;
  if (count == elements)
    return;
  // A longer write has damaged the header too, and is reported for that.
  if (!block.record[Record::reported] && !inspect(block))
    reportDamagedArrayCount(block);
  count = elements;
}

/// `pointer` is what the block's own new-expression returned.
bool judgeWholeObject(const Block &block, Address pointer, Event &origin, Event &release) {
  if (origin.family != release.family) {
    if (!haveSameType(origin, release) && !reachesOurOperator(release)) {
      announce(block, State::Releasing, release);
      return true;
    }
    reportMismatch(block, pointer, origin, release);
    return excuse(pointer, release);
  }
  if (const auto cause = wrongTypeCause(origin, release)) {
    reportWrongType(block, origin, release, *cause);
    return excuse(pointer, release);
  }
  if (origin.action.countBytes())
    checkArrayCount(block, pointer);
  if (!release.hasMatched)
    release.hasMatched = true;
  announce(block, State::Releasing, release);
  return true;
}

bool judgeStartOfBlock(const Block &block, Event &origin, Event &release) {
  if (expectsArrayCount(release)) {
    // No allocator leaves room for a count before its own block.
    if (origin.served == Family::NewArray &&
        !(origin.isNewExpression() && origin.family == Family::New))
      reportWrongType(block, origin, release, Cause::ArrayThroughBase);
    else
      reportMismatch(block, block.user, origin, release);
    return excuse(block.user, release);
  }
  if (!release.hasMatched && origin.family == release.family)
    release.hasMatched = true;
  announce(block, State::Releasing, release);
  return true;
}

} // namespace

int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits,
                           Caller caller) {
  return noteReleasing(pointer, ThreadLease().eventOf(caller, {site, type, traits}));
}

int judgeExpression(Address pointer, Event &release) {
  const Block block = blockAt(pointer);
  if (block.state() == State::Released) {
    reportReleaseOfNoBlock(block, pointer, release);
    return false;
  }
  const bool isDelete = release.family != Family::Malloc;
  const bool mayBeInPool = !block || block.record[Record::holdsPool];
  if (Event *origin = isDelete && mayBeInPool ? takePoolObject(pointer) : nullptr;
      origin && !releasesSlab(block, *origin, release))
    return judgePoolObject(pointer, *origin, release);
  // This is the operator beneath an expression that has been judged.
  if (block.state() > State::Live)
    return true;

  if (block) {
    Event &origin = eventWithId(block.record[Record::origin]);
    const bool isTyped = isDelete && origin.isNewExpression() && !mayBeInPool;
    const bool isFirst = pointer == block.user + (isTyped ? origin.action.countBytes() : 0);
    const bool isVirtualBase = origin.family == Family::New && release.family == Family::New &&
                               has(release, __heapwarden_has_virtual_destructor);
    if (isTyped && (isFirst || isVirtualBase) &&
        (pointer != block.user || !expectsArrayCount(release)))
      return judgeWholeObject(block, pointer, origin, release);
    if (pointer == block.user)
      return judgeStartOfBlock(block, origin, release);
  } else if (isDelete && reachesOurOperator(release)) {
    reportReleaseOfNoBlock(block, pointer, release);
    return false;
  }
  unplaced = {~pointer, &release};
  return true;
}

Event *takeUnplacedRelease(Address pointer) {
  return unplaced.pointer == ~pointer ? std::exchange(unplaced, {}).event : nullptr;
}

} // namespace heapwarden
