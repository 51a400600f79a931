// A read that yields 0 instead of crashing, at the price of a plain read.
#pragma once

#include "runtime/platform/address_space.h"

#include <ucontext.h>

namespace heapwarden {

/// Each use lists its instruction in a section, where the fault handler finds it.
[[gnu::always_inline]] inline Address peek(Address address) {
  Address value;
  asm volatile("1: movq %1, %0\n"
               "2: .pushsection heapwarden_peeks, \"aR?\"\n"
               ".long 1b - ., 2b - 1b\n"
               ".popsection"
               : "=a"(value)
               : "m"(*pointerTo<const Address>(address)));
  return value;
}

/// If the fault is a peek's, makes that yield 0 and returns true.
bool recoverPeek(ucontext_t &context);

} // namespace heapwarden
