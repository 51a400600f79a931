// What glibc will say of a thread's stack.
#pragma once

#include "runtime/platform/glibc/process_start.h"

#include <initializer_list>
#include <pthread.h>

namespace heapwarden {

/// Where the attributes name no stack, glibc answers with one that ends at address 0.
inline Range stackIn(const pthread_attr_t &attributes) {
  void *start = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  return {addressOf(start), addressOf(start) + bytes};
}

/// For any thread but the first: its frames, its thread-local variables and its descriptor.
inline Range stackOfThisThread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {};
  const Range stack = stackIn(attributes);
  pthread_attr_destroy(&attributes);
  return stack;
}

/// The end of the calling thread's frames, or `sp` itself if that seems to be on another stack.
/// glibc puts a thread's descriptor at the top of its stack.
inline Address topOfOwnStack(Address sp) {
  constexpr size_t deepest = 64 * mebibyte;
  for (const Address top : {endOfMainFrames(), static_cast<Address>(pthread_self())})
    if (top - sp < deepest)
      return top;
  return sp;
}

} // namespace heapwarden
