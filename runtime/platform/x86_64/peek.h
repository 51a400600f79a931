// A read that yields 0 instead of crashing, at the price of a plain read.
#pragma once

#include "runtime/platform/x86_64/address_space.h"

#include <ucontext.h>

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

/// Copies bytes that another thread may unmap or protect at any moment. False if it did.
inline bool copyIfReadable(void *to, Address from, size_t bytes) {
  long copied = 1;
  asm volatile("1: rep movsb\n" HEAPWARDEN_END_OF_PEEK
               : "+a"(copied), "+D"(to), "+S"(from), "+c"(bytes)
               :
               : "memory");
  return copied;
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
