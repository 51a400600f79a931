// How an entry point finds its event without unwinding. Every way out is a tail call, so the usual
// one saves no register, and each function that is reached still sees the program as its caller.
#pragma once

#include "runtime/check/thread_state.h"

namespace heapwarden {

template <auto Found, auto Otherwise, class... Argument> struct Guess {
  /// Goes on with `Found(arguments..., thread, event)` if the caller's stack is the one guessed,
  /// and else with `Otherwise(arguments...)`. The event is that stack's latest, whatever its
  /// action.
  [[gnu::always_inline]] static auto start(Argument... arguments, ThreadState &thread) {
    const Stack *stack = thread.predictor.guessWithReturnAddressesAt(callersStackPointer());
    if (!stack) [[unlikely]]
      return Otherwise(arguments...);
    if (!stack->hasFixedFrames) [[unlikely]]
      return confirmFramePointers(arguments..., thread, *stack);
    return Found(arguments..., thread, *stack->recentEvent.load(std::memory_order_acquire));
  }

private:
  [[gnu::noinline]] static auto confirmFramePointers(Argument... arguments, ThreadState &thread,
                                                     const Stack &stack) {
    if (!stack.framePointersAreAsBefore(thisCaller())) [[unlikely]]
      return Otherwise(arguments...);
    return Found(arguments..., thread, *stack.recentEvent.load(std::memory_order_acquire));
  }
};

/// No hook has a call's return address, so its traits are enough to know it by.
inline bool isCallOf(const Event &event, Form form) {
  return event.action.traits == Action::call(form).traits;
}

} // namespace heapwarden
