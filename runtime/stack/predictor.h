// One thread's guess of the stack, from the return address and the stack pointer.
#pragma once

#include "runtime/stack/depot.h"

namespace heapwarden {

class Predictor {
public:
  /// The caller's stack, exact whether or not the guess was right.
  [[gnu::always_inline]] Stack *stackOf(Caller caller) {
    Stack *&guess = guesses[hashSlot(caller.frame().pc ^ caller.sp << 20, guessBits)];
    Stack *stack = guess;
    if (stack && stack->confirmedFrames(caller.sp) == stack->depth) [[likely]]
      return stack;
    return correct(caller, guess);
  }

private:
  static constexpr unsigned guessBits = 10;

  Stack *correct(Caller caller, Stack *&guess);

  unsigned corrections = 0;
  uint64_t countingSince = 0;
  Stack *guesses[size_t{1} << guessBits];
};

} // namespace heapwarden
