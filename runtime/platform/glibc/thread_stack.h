// What glibc will say of a thread's stack.
#pragma once

#include "runtime/platform/glibc/process_start.h"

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

/// Set when a thread other than the first starts.
inline constinit thread_local Range ownStack;

/// The end of the calling thread's frames, or 0 if `sp` is on another stack, such as a fiber's.
inline Address topOfOwnStack(Address sp) {
  constexpr size_t deepestMainStack = 64 * mebibyte;
  if (ownStack.contains(sp))
    return ownStack.end;
  return endOfMainFrames() - sp < deepestMainStack ? endOfMainFrames() : 0;
}

} // namespace heapwarden
