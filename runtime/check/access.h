// Judging an access that the shadow has stopped, and reporting a bad one.
#pragma once

#include "runtime/finding/finding.h"
#include "runtime/heap/shadow.h"
#include "runtime/stack/unwinder.h"

namespace heapwarden {

/// Makes the heap keep its shadow from now on, and released blocks wait for sweeps.
void startAccessChecks();

/// Set once the program poisons memory itself.
inline constinit bool hasOwnPoison = false;

struct BadAccess {
  /// Empty where only the start is known.
  Range bytes;
  Access access;
  SeenBy seenBy;
  /// The library function's name, as a string literal, or null.
  const char *call = nullptr;
};

/// A finding with the facts of the access. Its offset is from `start`.
Finding findingAbout(Kind kind, const Block &block, Address start, const BadAccess &bad,
                     Event &accessed);
Event &accessEvent(const BadAccess &bad, Frame from);

/// Reports an access that does not belong where it went, as an overrun or underrun of `block`, or
/// as a use after its release. `from` is thisCaller().frame() in the function that the program
/// called.
void reportAccess(const Block &block, const BadAccess &bad, Frame from);

/// For a load or store at which the instrumentation met poison.
void judgeHit(Range bytes, Access access, Caller caller);

/// For a library call's range that is not plainly open. Reports it, or clears stale poison. Returns
/// how many of the leading bytes are sound.
size_t judgeCall(Range bytes, Access access, const char *function, Caller caller);

void reportOverlap(Range to, Range from, const char *function, Caller caller);

/// A system call has failed with EFAULT: reports this argument if a guard page may be why.
void explainBadAddress(Address pointer, Access access, const char *function, Caller caller);

/// Whether this thread's last finding was about an access that is now running into `address`.
bool wasJustReported(Address address);

} // namespace heapwarden
