#include "runtime/stack/predictor.h"

#include "runtime/os/clock.h"

#include <utility>

namespace heapwarden {
namespace {

/// A correction takes about 10 ns. At this rate they take more than 1% of the thread's time.
constexpr unsigned correctionsPerSample = 4096;
constexpr uint64_t hotMicroseconds = 4000;

} // namespace

Stack *Predictor::correct(Caller caller, Stack *&guess) {
  const Resolved resolved = resolveStack(caller.frame(), guess);
  guess = resolved.stack == &emptyStack ? nullptr : resolved.stack;
  corrections += resolved.corrections;
  // Sampling picks each root in proportion to what it costs.
  if (corrections >= correctionsPerSample) [[unlikely]] {
    corrections = 0;
    const uint64_t now = microsecondsNow();
    if (now - std::exchange(countingSince, now) < hotMicroseconds)
      voteToCut(*resolved.stack);
  }
  return resolved.stack;
}

} // namespace heapwarden
