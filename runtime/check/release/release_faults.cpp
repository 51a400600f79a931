#include "runtime/check/release/release_faults.h"

#include "runtime/check/patterns.h"
#include "runtime/check/quarantine/holder.h"
#include "runtime/check/thread_state.h"
#include "runtime/finding/finding.h"
#include "runtime/finding/region.h"
#include "runtime/platform/processor.h"

namespace heapwarden {
namespace {

bool hasDestructor(const Event &event) { return event.action.has(__heapwarden_has_destructor); }

Event &originOf(const Block &block) { return eventWithId(block.record[Record::origin]); }

void blameFor(const Block &block, uint32_t finding) {
  if (block.state() != State::Live)
    return;
  Event &origin = originOf(block);
  const uint32_t blamed = refineEvent(origin, origin.action, finding).id;
  block.slot->amend([=](Record record) { return record.refined(blamed); });
}

/// If the blocks that these bytes point to turn out to be leaks, the finding is why.
void blameForMembers(Range bytes, uint32_t finding) {
  for (Address at = roundUp(bytes.begin, sizeof at); at + sizeof at <= bytes.end; at += sizeof at) {
    const Address word = peek(at);
    if (const Block member = blockAt(word); member.bytes().contains(word) && !bytes.contains(word))
      blameFor(member, finding);
  }
}

size_t objectsIn(const Block &block) {
  return block ? arrayShapeOf(block).value_or(ArrayShape{0, 1}).elements : 1;
}

/// A double or an invalid free.
void reportBadPointer(const Trial &trial) {
  const Block &block = trial.block;
  if (isReleasedPattern(trial.pointer))
    return reportUseOfReleasedPattern({}, trial.release);
  Finding finding(*trial.verdict.fault, block);
  finding.released = &trial.release;
  if (finding.kind == Kind::DoubleFree)
    addHolder(finding, block);
  else if (block)
    finding.add(Field::Offset, trial.pointer - block.user);
  else if (isFreshPattern(trial.pointer))
    finding.add(Field::Cause, Cause::NeverSet);
  else if (!isKnown(finding))
    addRegion(finding, trial.pointer);
  blameFor(block, report(finding));
}

size_t destructorsSkippedBy(const Trial &trial, const Block &block, const Event &origin) {
  const std::optional<Cause> cause = trial.verdict.cause;
  if (!hasDestructor(origin) || cause == Cause::Size || cause == Cause::Alignment)
    return 0;
  if (cause)
    return objectsIn(block);
  // Of the wrong forms, only `delete` gets as far as running one destructor.
  const size_t objects = block ? objectsIn(block) : 0;
  return objects - (objects && trial.release.family == Family::New);
}

Form releaseFormOf(const Trial &trial) {
  if (trial.call->family == Family::Malloc)
    return trial.release.family == Family::Malloc ? trial.release.action.form()
                                                  : __heapwarden_form_free;
  return trial.call->family == Family::New ? __heapwarden_form_delete
                                           : __heapwarden_form_delete_array;
}

/// A mismatch, or a delete through the wrong type.
void reportWrongRelease(const Trial &trial, Caller caller) {
  const Verdict &verdict = trial.verdict;
  const Block block = trial.poolObject ? Block() : trial.block;
  Finding finding(*verdict.fault, block);
  finding.released = &trial.release;
  if (trial.poolObject) {
    finding.allocated = trial.poolObject;
    if (trial.poolObject->family == Family::New)
      finding.add(Field::Bytes, trial.poolObject->action.typeSize());
  } else if (verdict.between == Verdict::Between::Functions) {
    finding.allocated = trial.origin().call;
    if (caller.sp)
      finding.released = &ThreadLease().eventOf(caller, Action::call(releaseFormOf(trial)));
  }
  if (verdict.cause)
    finding.add(Field::Cause, *verdict.cause);
  if (block && trial.pointer != block.user &&
      (!verdict.cause || verdict.cause == Cause::SecondBase))
    finding.add(Field::Offset, trial.pointer - block.user);
  if (verdict.cause == Cause::Size)
    finding.add(Field::ReleasedSize, *trial.call->size);
  if (verdict.cause == Cause::Alignment) {
    finding.add(Field::Alignment, trial.origin().call->action.alignment());
    finding.add(Field::ReleasedAlignment, trial.call->alignment);
  }
  const size_t skipped = destructorsSkippedBy(trial, block, *finding.allocated);
  if (skipped)
    finding.add(Field::DestructorsSkipped, skipped);
  const uint32_t id = report(finding);
  if (verdict.cause == Cause::SecondBase)
    blameFor(block, id);
  else if (skipped && block)
    blameForMembers(block.bytes(), id);
}

} // namespace

void reportReleaseFault(const Trial &trial, Caller caller) {
  if (trial.verdict.fault == Kind::DoubleFree || trial.verdict.fault == Kind::InvalidFree)
    reportBadPointer(trial);
  else
    reportWrongRelease(trial, caller);
}

void reportDamagedArrayCount(const Block &block) {
  Finding finding(Kind::Underrun, block);
  finding.add(Field::Offset, originOf(block).action.countBytes() - sizeof(size_t));
  finding.add(Field::Access, Access::Write);
  finding.add(Field::SeenBy, SeenBy::GuardBytes);
  report(finding);
}

} // namespace heapwarden
