// The block that the thread pointer leads to. The TLS ABI fixes its first word, and the compilers
// the stack protector's; the rest is glibc's tcbhead_t.
#pragma once

#include "runtime/base/address.h"

namespace heapwarden {

inline Address threadPointer() { return addressOf(__builtin_thread_pointer()); }

struct ThreadControlBlock {
  /// glibc's pthread_t leads to this block, which lies above the thread's stack and variables.
  static const ThreadControlBlock &of(Address thread) {
    return *pointerTo<ThreadControlBlock>(thread);
  }

  /// Whether these readable bytes are such a block at all.
  bool isOne() const {
    return self == addressOf(this) && descriptor == self &&
           stackProtector == of(threadPointer()).stackProtector;
  }

  Address self;
  /// Leads to the thread-local variables of libraries that were loaded later.
  Address tlsTable;
  Address descriptor;
  Address others[2];
  Address stackProtector;
};

} // namespace heapwarden
