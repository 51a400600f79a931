// The one place that says whether a release is right. It is a function of the facts alone: others
// gather them, report the fault and change the record.
//
// A delete-expression is judged twice. Before its destructors run, only the two expressions can be
// compared; what is in doubt then is left to the call of the release function, which shows what
// really becomes of the memory. A class may pair expressions and functions as it likes.
#pragma once

#include "runtime/event/event.h"
#include "runtime/protocol/kinds.h"

#include <optional>

namespace heapwarden {

/// The static type in an expression. For an array, that of its elements.
struct TypeFacts {
  /// 0 where it is void, incomplete or unknown.
  size_t size = 0;
  /// The same for all spellings of one class; 0 where that cannot be told.
  uint32_t key = 0;
  bool isClass = false;
  bool isVoid = false;
  bool hasDestructor = false;
  bool hasVirtualDestructor = false;
  bool hasNoBase = false;
};

/// An allocation or a release as the program wrote it.
struct Wording {
  Family family = Family::Malloc;
  /// A hook saw a new- or delete-expression, so the type is known.
  bool isExpression = false;
  TypeFacts type = {};
};

/// Where the released pointer lies in its block's slot.
enum class Place : uint8_t { Start, AfterArrayCount, Inside, Outside };

struct BlockFacts {
  /// Unused where the pointer is in no block.
  State state = State::Unused;
  Place place = Place::Outside;
  Wording made = {};
  /// The family of the function that served it.
  Family served = Family::Malloc;
  size_t size = 0;
  /// 0 for the default.
  size_t alignment = 0;
  bool hasArrayCount = false;
  bool holdsPool = false;
  /// Its allocation went unrecorded, or may have passed through operators that are a library's own.
  bool isFamilyInDoubt = false;
  /// The expression that made an object at this very pointer, inside a class's pool.
  std::optional<Wording> poolObject = {};
};

/// What a release function was called with.
struct CallFacts {
  Family family = Family::Malloc;
  std::optional<size_t> size = {};
  size_t alignment = 0;
};

struct ReleaseFacts {
  Wording written = {};
  /// The runtime's operator delete is certain to be given this very pointer.
  bool reachesOurOperator = false;
  bool mayBeDestroyingDelete = false;
  /// Absent while the expression is judged.
  std::optional<CallFacts> call = {};
};

enum class Outcome : uint8_t {
  /// Nothing is to happen to the block, and the expression gets a null pointer.
  Refuse,
  /// The expression goes on, and nothing is known of it.
  Pass,
  /// The expression goes on, and its call is then expected.
  Announce,
  /// The expression goes on, and its call is accepted whatever it is.
  Excuse,
  /// The block is released. An expression is skipped, as it would read a count that is not there.
  Release,
};

struct Verdict {
  /// Whose families or types differ.
  enum class Between : uint8_t { Expressions, PoolExpressions, Functions };

  bool operator==(const Verdict &) const = default;

  Outcome outcome;
  std::optional<protocol::Kind> fault = {};
  std::optional<protocol::Cause> cause = {};
  Between between = Between::Expressions;
  /// The two are known to match, not merely given the benefit of a doubt.
  bool matches = false;
};

Verdict judge(const BlockFacts &block, const ReleaseFacts &release);

} // namespace heapwarden
