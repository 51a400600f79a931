// A row for each way through the judge.
#include "runtime/check/release/judge.h"

#include <gtest/gtest.h>

using namespace heapwarden;
using protocol::Cause;
using protocol::Kind;
using enum Outcome;
using Between = Verdict::Between;

namespace {

constexpr TypeFacts number{.size = 8};
constexpr TypeFacts plain{.size = 8, .key = 1, .isClass = true};
constexpr TypeFacts largerPlain{.size = 16, .key = 2, .isClass = true};
constexpr TypeFacts owner{.size = 8, .key = 3, .isClass = true, .hasDestructor = true};
constexpr TypeFacts ownerWithoutBase{
    .size = 8, .key = 4, .isClass = true, .hasDestructor = true, .hasNoBase = true};
constexpr TypeFacts polymorphic{
    .size = 8, .key = 5, .isClass = true, .hasDestructor = true, .hasVirtualDestructor = true};
constexpr TypeFacts nothing{.isVoid = true};
constexpr TypeFacts incomplete{};

constexpr Wording single(TypeFacts type) { return {Family::New, true, type}; }
constexpr Wording array(TypeFacts type) { return {Family::NewArray, true, type}; }
constexpr Wording called(Family family) { return {family, false, {}}; }
constexpr Wording cFunction = called(Family::Malloc);

BlockFacts block(Wording made, Place place = Place::Start, State state = State::Live) {
  return {.state = state,
          .place = place,
          .made = made,
          .served = made.family,
          .size = 8,
          .hasArrayCount = made.family == Family::NewArray && made.type.hasDestructor};
}

template <class T>
BlockFacts with(BlockFacts facts, T BlockFacts::*member, std::type_identity_t<T> value) {
  facts.*member = value;
  return facts;
}

BlockFacts inPool(Wording made) { return with({}, &BlockFacts::poolObject, made); }
ReleaseFacts expression(Wording written) { return {written}; }
ReleaseFacts global(Wording written) { return {written, true}; }
ReleaseFacts call(Wording written) {
  return {.written = written, .call = CallFacts{written.family}};
}
ReleaseFacts call(Wording written, CallFacts facts) { return {.written = written, .call = facts}; }

Verdict clean(Outcome outcome) { return {.outcome = outcome, .matches = true}; }
Verdict mismatch(Outcome outcome, Between between = Between::Expressions) {
  return {outcome, Kind::MismatchedDealloc, {}, between};
}
Verdict wrong(Outcome outcome, Cause cause, Between between = Between::Expressions) {
  return {outcome, Kind::WrongTypeDelete, cause, between};
}
const Verdict twice{Refuse, Kind::DoubleFree};
const Verdict invalid{Refuse, Kind::InvalidFree};

struct Row {
  const char *name;
  BlockFacts block;
  ReleaseFacts release;
  Verdict verdict;
};

void check(std::initializer_list<Row> rows) {
  for (const Row &row : rows)
    EXPECT_TRUE(judge(row.block, row.release) == row.verdict) << row.name;
}

TEST(Judge, ExpressionsWithoutAWholeObject) {
  check({
      {"second delete", block(single(plain), Place::Start, State::Released),
       expression(single(plain)), twice},
      {"second delete of a base", block(single(plain), Place::Inside, State::Released),
       expression(single(plain)), twice},
      {"free inside a released block", block(cFunction, Place::Inside, State::Released),
       expression(cFunction), invalid},
      {"global delete of no block", {}, global(single(plain)), invalid},
      {"a class's delete of no block", {}, expression(single(plain)), {Pass}},
      {"beneath a judged expression",
       block(single(plain), Place::Start, State::Releasing),
       expression(cFunction),
       {Pass}},
      {"inside a block", block(single(plain), Place::Inside), expression(single(plain)), {Pass}},
      {"free", block(cFunction), expression(cFunction), clean(Announce)},
      {"delete of malloc's", block(cFunction), expression(single(plain)), {Announce}},
      {"a slab", with(block(single(owner)), &BlockFacts::holdsPool, true), global(single(plain)),
       clean(Announce)},
      {"a count before an object", block(single(owner)), expression(array(owner)),
       mismatch(Release)},
      {"a count before malloc's", block(cFunction), expression(array(owner)), mismatch(Release)},
      {"a count that is not there", block(array(plain)), expression(array(owner)),
       wrong(Release, Cause::ArrayThroughBase)},
  });
}

TEST(Judge, WholeObjects) {
  const BlockFacts counted = block(array(owner), Place::AfterArrayCount);
  const ReleaseFacts destroying{.written = single(plain), .mayBeDestroyingDelete = true};
  check({
      {"same type", block(single(owner)), expression(single(owner)), clean(Announce)},
      {"array", counted, expression(array(owner)), clean(Announce)},
      {"array as an object", counted, expression(single(owner)), mismatch(Excuse)},
      {"bytes under a class's operator",
       block(array(number)),
       expression(single(plain)),
       {Announce}},
      {"bytes under the global operator", block(array(number)), global(single(plain)),
       mismatch(Excuse)},
      {"void", block(single(plain)), expression(single(nothing)), wrong(Excuse, Cause::Void)},
      {"incomplete owner", block(single(owner)), expression(single(incomplete)),
       wrong(Excuse, Cause::Incomplete)},
      {"incomplete and trivial", block(single(plain)), expression(single(incomplete)),
       clean(Announce)},
      {"base", block(single(owner)), expression(single(plain)), wrong(Excuse, Cause::Base)},
      {"smaller base", block(single(largerPlain)), expression(single(plain)),
       wrong(Excuse, Cause::Base)},
      {"trivial of one size", block(single(plain)), expression(single(number)), clean(Announce)},
      {"replaced unseen", block(single(ownerWithoutBase)), expression(single(plain)),
       clean(Announce)},
      {"virtual", block(single(owner)), expression(single(polymorphic)), clean(Announce)},
      {"second virtual base", block(single(owner), Place::Inside), expression(single(polymorphic)),
       clean(Announce)},
      {"destroying", block(single(owner)), destroying, clean(Announce)},
      {"array through a base", counted, expression(array(polymorphic)),
       wrong(Release, Cause::ArrayThroughBase)},
  });
}

TEST(Judge, PoolObjects) {
  constexpr Between pool = Between::PoolExpressions;
  check({
      {"same type", inPool(single(owner)), expression(single(owner)), clean(Pass)},
      {"as raw bytes", inPool(single(owner)), expression(single(number)), clean(Pass)},
      {"as storage", inPool(single(owner)), global(single(plain)), clean(Pass)},
      {"base", inPool(single(owner)), expression(single(plain)), wrong(Pass, Cause::Base, pool)},
      {"array through a base", inPool(array(owner)), expression(array(polymorphic)),
       wrong(Refuse, Cause::ArrayThroughBase, pool)},
      {"another family and type", inPool(single(owner)), expression(array(number)), {Pass}},
      {"trivial array as an object", inPool(array(plain)), expression(single(plain)),
       mismatch(Pass, pool)},
      {"counted array as an object", inPool(array(owner)), expression(single(owner)),
       mismatch(Refuse, pool)},
  });
}

TEST(Judge, Calls) {
  const Wording operatorDelete = called(Family::New);
  const BlockFacts object = block(single(plain));
  const BlockFacts counted = block(array(owner), Place::AfterArrayCount);
  check({
      {"free", block(cFunction), call(cFunction), clean(Release)},
      {"free of aligned", with(block(cFunction), &BlockFacts::alignment, 64), call(cFunction),
       clean(Release)},
      {"second free", block(cFunction, Place::Start, State::Released), call(cFunction), twice},
      {"no block", {}, call(cFunction), invalid},
      {"inside", block(cFunction, Place::Inside), call(cFunction), invalid},
      {"past the end", block(single(plain), Place::Outside), call(single(plain)), invalid},
      {"inside a class without bases", block(single(ownerWithoutBase), Place::Inside),
       call(single(plain)), invalid},
      {"second base", block(single(owner), Place::Inside), call(single(plain)),
       wrong(Refuse, Cause::SecondBase)},
      {"excused",
       block(array(owner), Place::AfterArrayCount, State::Excused),
       call(operatorDelete),
       {Release}},
      {"in doubt", with(object, &BlockFacts::isFamilyInDoubt, true), call(cFunction), {Release}},
      {"free of new's", object, call(cFunction), mismatch(Release)},
      {"free after a count", counted, call(cFunction), mismatch(Release)},
      {"delete[] that expects no count", counted, call(array(plain)),
       wrong(Release, Cause::ArrayThroughBase)},
      {"operators that disagree", object, call(single(plain), {Family::Malloc}),
       mismatch(Release, Between::Functions)},
      {"operators that agree", with(object, &BlockFacts::served, Family::Malloc),
       call(single(plain), {Family::Malloc}), clean(Release)},
      {"right size", object, call(operatorDelete, {Family::New, 8}), clean(Release)},
      {"wrong size", object, call(operatorDelete, {Family::New, 4}), wrong(Release, Cause::Size)},
      {"size of a virtual base", object, call(single(polymorphic), {Family::New, 4}),
       clean(Release)},
      {"wrong alignment", object, call(operatorDelete, {Family::New, {}, 64}),
       wrong(Release, Cause::Alignment)},
  });
}

} // namespace
