// One release before the judge: its facts are gathered, and a fault is reported.
#pragma once

#include "runtime/check/release/judge.h"
#include "runtime/heap/block.h"

namespace heapwarden {

/// False where the program has replaced malloc, or any global operator new or delete.
inline constinit bool operatorsAreOurs = false;

struct Trial {
  /// Judges the expression, or with `call` the call, and reports what is wrong.
  Trial(Address pointer, Event &release, std::optional<CallFacts> call = {}, Caller caller = {});

  Event &origin() const { return eventWithId(block.record[Record::origin]); }

  Address pointer;
  Event &release;
  std::optional<CallFacts> call;
  /// As it was when it was judged.
  Block block;
  /// The expression that made the object, if that lies in a class's pool.
  Event *poolObject = nullptr;
  Verdict verdict{};
};

} // namespace heapwarden
