// glibc's descriptor of a thread, which lies at the top of the thread's stack. Its start is fixed
// by the x86-64 TLS ABI. The rest changes between versions, so fields are recognised by their
// values.
#pragma once

#include "runtime/platform/address_space.h"

namespace heapwarden {

class ThreadDescriptor {
public:
  static constexpr size_t alignment = 64;

  explicit ThreadDescriptor(Address address) : words(pointerTo<Address>(address)) {}

  /// Whether these readable bytes are a descriptor at all.
  bool isOne() const;
  Address tlsTable() const { return words[1]; }

  struct StackBlock {
    /// Guard pages, stack, thread-local variables and descriptor. Empty for the main thread.
    Range bytes;
    /// 0 where the program supplied the stack.
    size_t guardBytes = 0;
  };
  StackBlock stackBlock() const;

  /// For a thread that has ended: whether pthread_join may still ask for its result.
  bool awaitsJoin() const;

private:
  const Address *words;
};

} // namespace heapwarden
