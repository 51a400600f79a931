// Pointers that were read from memory which holds one of the patterns.
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

#include <ucontext.h>

namespace heapwarden {

/// Whether a pointer is eight of that byte, perhaps with a member's offset added.
constexpr bool isPatternOf(uint8_t byte, Address pointer) {
  return pointer - eightOf(byte) + pageSize < 2 * pageSize;
}

constexpr bool isReleasedPattern(Address pointer) { return isPatternOf(releasedByte, pointer); }

/// A block starts with the runtime's pattern, and a local with GCC's or with Clang's.
constexpr bool isFreshPattern(Address pointer) {
  return isPatternOf(freshByte, pointer) || isPatternOf(0xfe, pointer) ||
         isPatternOf(0xaa, pointer);
}

/// A pointer from a released block was used at `use`. `source` is that block, if it is known.
void reportUseOfReleasedPattern(const Block &source, Event &use);

/// For a fault at an impossible address: reports a use after free if that address is the pattern.
void explainWildPointer(const ucontext_t &context);

/// For such a fault too: whether a pointer that was never set may be why.
bool usesFreshPattern(const ucontext_t &context);

} // namespace heapwarden
