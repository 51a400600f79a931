// Judging an access to the heap before it happens, or at the fault that it causes.
#pragma once

#include "runtime/finding/finding.h"
#include "runtime/stack/unwinder.h"

namespace heapwarden {

using Extent = Range;

/// The bytes that a pointer may reach: those of the block in whose slot it lies, none if that
/// block has been released, and all if it lies outside the heap. Takes no lock.
inline Extent extentOf(Address base) {
  const Block block = blockAt(base);
  if (block.record.inUse())
    return block.bytes();
  return block ? Extent{block.user, block.user} : Extent{0, ~Address{0}};
}

struct BadAccess {
  /// Empty where only the start is known.
  Range bytes;
  Access access;
  SeenBy seenBy;
  /// String literals, or null: "path:line", and the name of the library function.
  const char *site = nullptr;
  const char *call = nullptr;
};

/// Reports an access outside the extent of `block`, which is blockAt(base), as an overrun, an
/// underrun or a use after free. Whatever traces it leaves in that block are then no finding.
/// `from` is thisCaller().frame() in the function that the program called.
void reportAccess(Block block, const BadAccess &bad, Frame from);

/// Whether a pointer was read from a released block, and perhaps had a member's offset added.
constexpr bool isReleasedPattern(Address pointer) {
  return pointer - eightOf(releasedByte) + pageSize < 2 * pageSize;
}

/// For a fault at an impossible address: reports a use after free if that address is the pattern.
void explainWildPointer(const ucontext_t &context);

} // namespace heapwarden
