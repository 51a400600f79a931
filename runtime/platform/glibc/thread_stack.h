// What glibc will say of a thread's stack.
#pragma once

#include "runtime/platform/glibc/process_start.h"
#include "runtime/platform/processor.h"

#include <algorithm>
#include <atomic>
#include <pthread.h>

namespace heapwarden {

/// glibc keeps 40 MiB of ended threads' stacks, guards included. Only speed depends on this.
constexpr size_t largestCachedStack = 40 * mebibyte - 64 * kibibyte;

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

/// Set by each thread but the first, as it starts.
inline constinit thread_local Range ownStack;

/// The lowest address of the main stack, if the runtime has mapped room for it.
constexpr Address notWidened = ~Address{0};
inline constinit std::atomic<Address> widenedMainStack = notWidened;

/// Where the calling thread's frames lie, unless it runs a fiber or is on a signal stack.
inline Range homeStack() {
  // The kernel maps nothing else within 128 MiB of the main stack's top.
  constexpr size_t deepest = 64 * mebibyte;
  if (!ownStack.empty())
    return ownStack;
  return {std::min<Address>(roundDown(endOfMainFrames() - deepest, mebibyte), widenedMainStack),
          endOfMainFrames()};
}

} // namespace heapwarden
