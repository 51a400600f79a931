#include "runtime/stack/predictor.h"

#include "runtime/heap/sampling.h"

#include <algorithm>
#include <utility>

namespace heapwarden {

void Predictor::serveThisThread() {
  if (std::exchange(starter, threadStarter) == threadStarter)
    return;
  std::ranges::fill(cutLines, Fork{});
  std::ranges::fill(places, Place{});
  std::ranges::fill(guessesAtForks, nullptr);
}

Predictor::Fork Predictor::forkAt(uint16_t slot, uint32_t key) {
  return {static_cast<uint16_t>(sizeof(Address) * slot),
          static_cast<uint16_t>(indexOf(key, forkBits)), key};
}

void Predictor::remember(Address sp, Stack &stack, uint16_t tellingSlot) {
  const auto fitsFork = [](uint16_t slot) { return slot && sizeof(Address) * slot <= UINT16_MAX; };
  const uint32_t pc = pcAt(sp);
  static_assert(sampling::fewestFrames == 2, "a line's fork names the second frame, as the last");
  if (const uint16_t slot = stack.isCut && stack.depth == 2 ? stack.steps()[1].slot : 0;
      fitsFork(slot)) {
    Fork &line = cutLines[indexOf(pc, lineBits)];
    if (!line.key)
      line = forkAt(slot, pc);
    if (line.key == pc && line.offset == sizeof(Address) * slot) {
      guessAtFork(line, tellingAt(sp, line)) = &stack;
      return;
    }
  }

  const uint32_t key = keyOfPlace(sp);
  Place &place = places[indexOf(key, placeBits)];
  if (fitsFork(tellingSlot)) {
    place.fork = forkAt(tellingSlot, key);
    // A stack that is cut is the same at any depth.
    if (stack.isCut)
      place.fork.salt = indexOf(pc, forkBits);
  }
  if (place.isFork() && place.fork.key == key)
    guessAtFork(place.fork, tellingAt(sp, place.fork)) = &stack;
  else
    place.stackPlusOne = addressOf(&stack) + 1;
}

Stack *Predictor::correct(Caller caller) {
  Stack *guess = guessAt(caller.sp);
  const Resolved resolved = resolveStack(caller.frame(), guess);
  if (resolved.stack == guess || resolved.stack == &emptyStack)
    return resolved.stack;

  remember(caller.sp, *resolved.stack, guess ? resolved.corrections.lastSlot : 0);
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
