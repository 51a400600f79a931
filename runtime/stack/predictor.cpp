#include "runtime/stack/predictor.h"

#include "runtime/heap/sampling.h"

#include <algorithm>
#include <utility>

namespace heapwarden {

void Predictor::serveThisThread() {
  if (std::exchange(starter, threadStarter) == threadStarter)
    return;
  std::ranges::fill(places, 0);
  std::ranges::fill(guessesAtForks, nullptr);
}

Stack *Predictor::correct(Caller caller) {
  Stack *guess = guessFor(caller);
  const Resolved resolved = resolveStack(caller.frame(), guess);
  if (resolved.stack == guess || resolved.stack == &emptyStack)
    return resolved.stack;

  const size_t place = placeOf(caller);
  Address &entry = places[place];
  const size_t offset = size_t{8} * resolved.corrections.lastSlot;
  const bool isFork =
      guess && offset && returnAddressSlot(caller.sp) % pageSize + offset < pageSize;
  if (isFork || (entry && entry < pageSize)) {
    entry = isFork ? offset | (resolved.stack->isCut ? isCutFlag : 0) : entry;
    guessAtFork(caller, place, entry) = resolved.stack;
  } else {
    entry = addressOf(resolved.stack);
  }

  corrections += resolved.corrections.count;
  // Sampling picks each root in proportion to what it costs.
  if (corrections >= sampling::correctionsPerSample) [[unlikely]] {
    corrections = 0;
    if (sampling::isIrregular(std::exchange(blocks, 0)))
      voteToCut(*resolved.stack);
  }
  return resolved.stack;
}

} // namespace heapwarden
