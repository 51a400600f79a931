// The part of the scanning thread's stack, and its registers, that the program still uses.
#pragma once

#include "runtime/stack/unwinder.h"

namespace heapwarden {

struct LiveStack {
  /// The program has called the runtime from `caller`. `inside` is a frame of the runtime's.
  static LiveStack ofCaller(Unwinder inside, Caller caller);
  /// `handler` is the frame of a function that exit has called, or quick_exit.
  static LiveStack ofExit(Unwinder handler);
  static LiveStack ofQuickExit(Unwinder handler);
  static LiveStack ofInterrupted(const ucontext_t &context);

  /// Below this the stack is dead, unless the thread runs on a stack that lies within its own.
  Address lowestUsed() const;

  Unwinder frame;
  /// For a thread that was interrupted in mid-work: all its registers are in use, and its red zone.
  const ucontext_t *context = nullptr;
  bool mainHasReturned = false;
  /// False if the C library's frames were not the expected ones, and dead ones may count as live.
  bool isAsExpected = true;
};

} // namespace heapwarden
