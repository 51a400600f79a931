#include "runtime/check/release/judge.h"

namespace heapwarden {
namespace {

using protocol::Cause;
using protocol::Kind;
using Between = Verdict::Between;

Verdict matching(Outcome outcome) { return {.outcome = outcome, .matches = true}; }

Verdict mismatch(Outcome outcome, Between between = Between::Expressions) {
  return {outcome, Kind::MismatchedDealloc, {}, between};
}

Verdict wrongType(Outcome outcome, Cause cause, Between between = Between::Expressions) {
  return {outcome, Kind::WrongTypeDelete, cause, between};
}

bool expectsArrayCount(const Wording &release) {
  return release.family == Family::NewArray && release.type.hasDestructor;
}

bool isSameType(const TypeFacts &made, const TypeFacts &released) {
  return made.size == released.size && made.isClass == released.isClass &&
         (!made.isClass || made.key == released.key || !made.key || !released.key);
}

/// For two expressions of one family.
std::optional<Cause> wrongTypeCause(const TypeFacts &made, const ReleaseFacts &release) {
  const TypeFacts &released = release.written.type;
  const bool isArray = release.written.family == Family::NewArray;
  if (released.isVoid)
    return Cause::Void;
  if (released.size == 0)
    return made.hasDestructor ? std::optional(Cause::Incomplete) : std::nullopt;
  if (isSameType(made, released))
    return {};
  if (!isArray && (released.hasVirtualDestructor || release.mayBeDestroyingDelete))
    return {};
  const bool sizesDiffer = made.size != released.size;
  // Code that was not rewritten may have put another type of the same size in its place.
  if (!sizesDiffer && made.hasNoBase)
    return {};
  if (!made.hasDestructor && !(made.isClass && released.isClass && sizesDiffer))
    return {};
  return isArray ? Cause::ArrayThroughBase : Cause::Base;
}

Verdict judgeWithoutBlockInUse(const BlockFacts &block, const Wording &release) {
  // A delete-expression's operand may be a base inside the object, or follow an array count.
  const bool isSecond = block.state == State::Released &&
                        (block.place == Place::Start || release.family != Family::Malloc);
  return {Outcome::Refuse, isSecond ? Kind::DoubleFree : Kind::InvalidFree};
}

Verdict judgePoolObject(const Wording &made, const ReleaseFacts &release) {
  const Wording &written = release.written;
  if (made.family != written.family) {
    if (!isSameType(made.type, written.type))
      return {Outcome::Pass};
    // With a count in play, the class's operator would get an address that it never handed out.
    return mismatch(made.type.hasDestructor ? Outcome::Refuse : Outcome::Pass,
                    Between::PoolExpressions);
  }
  // A pool's own code may well release an object's storage as raw bytes.
  if (written.type.isClass && !release.reachesOurOperator)
    if (const std::optional<Cause> cause = wrongTypeCause(made.type, release))
      return wrongType(expectsArrayCount(written) ? Outcome::Refuse : Outcome::Pass, *cause,
                       Between::PoolExpressions);
  return matching(Outcome::Pass);
}

/// The operand is what the block's own new-expression returned, or a polymorphic base of that.
Verdict judgeWholeObject(const Wording &made, const ReleaseFacts &release) {
  const Wording &written = release.written;
  const Outcome afterFault = expectsArrayCount(written) ? Outcome::Release : Outcome::Excuse;
  if (made.family != written.family)
    return isSameType(made.type, written.type) || release.reachesOurOperator
               ? mismatch(afterFault)
               : Verdict{Outcome::Announce};
  if (const std::optional<Cause> cause = wrongTypeCause(made.type, release))
    return wrongType(afterFault, *cause);
  return matching(Outcome::Announce);
}

Verdict judgeExpression(const BlockFacts &block, const ReleaseFacts &release) {
  const Wording &made = block.made;
  const Wording &written = release.written;
  if (block.state == State::Released)
    return judgeWithoutBlockInUse(block, written);
  if (block.poolObject)
    return judgePoolObject(*block.poolObject, release);
  if (block.state == State::Unused && release.reachesOurOperator)
    return judgeWithoutBlockInUse(block, written);
  // A later state means that this is the operator beneath an expression that has been judged.
  if (block.state != State::Live)
    return {Outcome::Pass};

  if (block.place == Place::Start && expectsArrayCount(written)) {
    // No allocator leaves room for a count before its own block.
    const bool isArray =
        block.served == Family::NewArray && !(made.isExpression && made.family == Family::New);
    return isArray ? wrongType(Outcome::Release, Cause::ArrayThroughBase)
                   : mismatch(Outcome::Release);
  }
  const bool isResult =
      block.place == (block.hasArrayCount ? Place::AfterArrayCount : Place::Start);
  const bool isPolymorphicBase = made.family == Family::New && written.family == Family::New &&
                                 written.type.hasVirtualDestructor;
  if (made.isExpression && written.isExpression && !block.holdsPool &&
      (isResult || isPolymorphicBase))
    return judgeWholeObject(made, release);
  if (block.place == Place::Start)
    return {.outcome = Outcome::Announce, .matches = made.family == written.family};
  return {Outcome::Pass};
}

Verdict judgeCall(const BlockFacts &block, const Wording &written, const CallFacts &call) {
  const Wording &made = block.made;
  if (block.state < State::Live)
    return judgeWithoutBlockInUse(block, written);
  const bool isStart = block.place == Place::Start;
  if (block.state == State::Excused || (isStart && block.isFamilyInDoubt))
    return {Outcome::Release};
  if (block.place > Place::AfterArrayCount) {
    const bool isBase = block.place == Place::Inside && made.family == Family::New &&
                        written.family == Family::New && made.type.isClass &&
                        !made.type.hasNoBase && written.type.isClass;
    return isBase ? wrongType(Outcome::Refuse, Cause::SecondBase)
                  : Verdict{Outcome::Refuse, Kind::InvalidFree};
  }
  // Only a delete[] that expects no count passes on the address of the first element.
  if (!isStart && call.family == Family::NewArray)
    return wrongType(Outcome::Release, Cause::ArrayThroughBase);
  // Where the expressions agree, the fault lies in the operators beneath them.
  if (!isStart || block.served != call.family)
    return mismatch(Outcome::Release,
                    made.family == written.family ? Between::Functions : Between::Expressions);
  // For `::delete base`, compilers pass the size and alignment of the base.
  if (written.type.hasVirtualDestructor)
    return matching(Outcome::Release);
  if (call.family != Family::Malloc && call.alignment != block.alignment)
    return wrongType(Outcome::Release, Cause::Alignment);
  if (call.size && *call.size != block.size)
    return wrongType(Outcome::Release, Cause::Size);
  return matching(Outcome::Release);
}

} // namespace

Verdict judge(const BlockFacts &block, const ReleaseFacts &release) {
  return release.call ? judgeCall(block, release.written, *release.call)
                      : judgeExpression(block, release);
}

} // namespace heapwarden
