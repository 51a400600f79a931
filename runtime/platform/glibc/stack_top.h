#pragma once

#include "runtime/platform/address_space.h"

#include <initializer_list>
#include <pthread.h>

/// Where the kernel's part of the main stack starts: the arguments and the environment.
extern "C" [[gnu::visibility("default")]] void *__libc_stack_end;

namespace heapwarden {

/// The end of the calling thread's frames, or `sp` itself if that seems to be on another stack.
/// glibc puts a thread's descriptor at the top of its stack.
inline Address topOfOwnStack(Address sp) {
  constexpr size_t deepest = 64 * mebibyte;
  for (const Address top : {addressOf(__libc_stack_end), static_cast<Address>(pthread_self())})
    if (top - sp < deepest)
      return top;
  return sp;
}

} // namespace heapwarden
