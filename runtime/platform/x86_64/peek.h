// A read that yields 0 instead of crashing, at the price of a plain read.
#pragma once

#include "runtime/platform/x86_64/address_space.h"

#include <ucontext.h>
#include <xmmintrin.h>

namespace heapwarden {

// Each use lists its instructions in a section, where the fault handler finds them.
#define HEAPWARDEN_END_OF_PEEK                                                                     \
  "2: .pushsection heapwarden_peeks, \"aR?\"\n .long 1b - ., 2b - 1b\n .popsection"

[[gnu::always_inline]] inline Address peek(Address address) {
  Address value;
  asm volatile("1: movq %1, %0\n" HEAPWARDEN_END_OF_PEEK
               : "=a"(value)
               : "m"(*pointerTo<const Address>(address)));
  return value;
}

/// The same for 16 bytes. Where they cannot be read, the result is chance.
[[gnu::always_inline]] inline __m128 peekSixteen(Address address) {
  __m128 value;
  asm volatile("1: movups %1, %0\n" HEAPWARDEN_END_OF_PEEK
               : "=x"(value)
               : "m"(*pointerTo<const __m128_u>(address))
               : "rax");
  return value;
}

/// Whether the byte can be read.
[[gnu::always_inline]] inline bool canPeek(Address address) {
  Address wasRead;
  asm volatile("1: cmpb $0, %1\n movl $1, %%eax\n" HEAPWARDEN_END_OF_PEEK
               : "=a"(wasRead)
               : "m"(*pointerTo<const char>(address))
               : "cc");
  return wasRead;
}

#undef HEAPWARDEN_END_OF_PEEK

/// If the fault is a peek's, makes that yield 0 and returns true.
bool recoverPeek(ucontext_t &context);

} // namespace heapwarden
