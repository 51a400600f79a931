#include "runtime/check/release_faults.h"

#include "runtime/check/access.h"
#include "runtime/finding/finding.h"
#include "runtime/finding/region.h"
#include "runtime/platform/x86_64/peek.h"

namespace heapwarden {
namespace {

bool hasDestructor(const Event &event) { return event.action.has(__heapwarden_has_destructor); }

Event &originOf(const Block &block) { return eventWithId(block.record[Record::origin]); }

void blameFor(const Block &block, uint32_t finding) {
  if (block.state() != State::Live)
    return;
  Event &origin = originOf(block);
  block.slot->replace(
      block.record,
      block.record.with(Record::origin, refineEvent(origin, origin.action, finding).id));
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
  return arrayShapeOf(block).value_or(ArrayShape{0, 1}).elements;
}

void setOrigin(Finding &finding, const Block &block, Event &origin) {
  finding.allocated = &origin;
  if (!block && origin.family == Family::New)
    finding.add(Field::Bytes, origin.action.typeSize());
}

void reportSkipping(Finding &finding, const Block &block, Event &release,
                    size_t destructorsSkipped) {
  finding.released = &release;
  if (destructorsSkipped)
    finding.add(Field::DestructorsSkipped, destructorsSkipped);
  const uint32_t id = report(finding);
  if (destructorsSkipped && block)
    blameForMembers(block.bytes(), id);
}

/// The pointer was read from a released block, whose contents are gone.
void reportReleaseOfPattern(Event &release) {
  if (hasReported(Kind::UseAfterFree) || hasReported(Kind::DoubleFree))
    return;
  Finding finding(Kind::UseAfterFree);
  finding.accessed = &release;
  finding.add(Field::Access, Access::Read);
  finding.add(Field::SeenBy, SeenBy::ReleasedPattern);
  report(finding);
}

Finding wrongType(const Block &block, Cause cause) {
  Finding finding(Kind::WrongTypeDelete, block);
  finding.add(Field::Cause, cause);
  return finding;
}

} // namespace

void reportReleaseOfNoBlock(const Block &block, Address pointer, Event &release) {
  if (isReleasedPattern(pointer))
    return reportReleaseOfPattern(release);
  // A delete-expression's operand may be a base inside the object, or follow an array count.
  const bool isSecond = block && (pointer == block.user || release.family != Family::Malloc);
  Finding finding(isSecond ? Kind::DoubleFree : Kind::InvalidFree, block);
  finding.released = &release;
  if (block && !isSecond) {
    finding.add(Field::Offset, pointer - block.user);
  } else if (!block && !isKnown(finding)) {
    const Region region = regionOf(pointer);
    finding.add(Field::Region, region.name);
    if (region.thread)
      finding.add(Field::Thread, region.thread);
    if ((finding.module = region.module))
      finding.add(Field::Offset, pointer - region.module->bias);
  }
  report(finding);
}

void reportReleaseInside(const Block &block, Address pointer, Event &release) {
  const Event &origin = originOf(block);
  const bool isBase = origin.family == Family::New && release.family == Family::New &&
                      origin.action.has(__heapwarden_is_class) &&
                      !origin.action.has(__heapwarden_has_no_base) &&
                      release.action.has(__heapwarden_is_class) && block.bytes().contains(pointer);
  Finding finding =
      isBase ? wrongType(block, Cause::SecondBase) : Finding(Kind::InvalidFree, block);
  finding.released = &release;
  finding.add(Field::Offset, pointer - block.user);
  if (isBase && hasDestructor(origin))
    finding.add(Field::DestructorsSkipped, 1);
  blameFor(block, report(finding));
}

void reportMismatch(const Block &block, Address pointer, Event &origin, Event &release) {
  Finding finding(Kind::MismatchedDealloc, block);
  setOrigin(finding, block, origin);
  if (block && pointer != block.user)
    finding.add(Field::Offset, pointer - block.user);
  const size_t objects = block && hasDestructor(origin) ? objectsIn(block) : 0;
  // Of the wrong forms, only `delete` gets as far as running one destructor.
  reportSkipping(finding, block, release, objects - (objects && release.family == Family::New));
}

void reportWrongType(const Block &block, Event &origin, Event &release, Cause cause) {
  Finding finding = wrongType(block, cause);
  setOrigin(finding, block, origin);
  reportSkipping(finding, block, release,
                 !hasDestructor(origin) ? 0
                 : block                ? objectsIn(block)
                                        : 1);
}

void reportDamagedArrayCount(const Block &block) {
  Finding finding(Kind::Underrun, block);
  finding.add(Field::Offset,
              static_cast<int64_t>(originOf(block).action.countBytes() - sizeof(size_t)));
  finding.add(Field::Access, Access::Write);
  finding.add(Field::SeenBy, SeenBy::GuardBytes);
  report(finding);
}

void reportWrongSize(const Block &block, Event &release, size_t size) {
  Finding finding = wrongType(block, Cause::Size);
  finding.add(Field::ReleasedSize, size);
  reportSkipping(finding, block, release, 0);
}

void reportWrongAlignment(const Block &block, Event &release, size_t alignment) {
  Finding finding = wrongType(block, Cause::Alignment);
  finding.add(Field::Alignment, originOf(block).call->action.alignment());
  finding.add(Field::ReleasedAlignment, alignment);
  reportSkipping(finding, block, release, 0);
}

} // namespace heapwarden
