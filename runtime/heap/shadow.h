// The shadow that GCC's and Clang's instrumentation reads before each access. A byte describes a
// granule of 8: 0 if all may be accessed, 1 to 7 if only so many may, and negative if none may.
// It is a filter; a hit is judged by the records, the live frames and the lists of globals.
#pragma once

#include "runtime/heap/chunk.h"

#include <array>
#include <cstring>

namespace heapwarden {

constexpr size_t granuleBytes = 8;

/// Why a granule may not be accessed. Instrumented code writes the values for locals itself.
enum class Poison : uint8_t {
  None = 0,
  ArrayCount = 0xac,
  BeforeAlloca = 0xca,
  AfterAlloca = 0xcb,
  BeforeLocals = 0xf1,
  BetweenLocals = 0xf2,
  AfterLocals = 0xf3,
  AfterReturn = 0xf5,
  ByProgram = 0xf7,
  OutOfScope = 0xf8,
  AfterGlobal = 0xf9,
  Heap = 0xfa,
  SpareCapacity = 0xfc,
};

/// Whether the heap keeps its shadow, and released blocks wait for a sweep. Not so under --light.
inline constinit bool hasShadow = false;

inline int8_t *shadowOf(Address address) {
  return pointerTo<int8_t>(address / granuleBytes + shadowOffset);
}

/// Makes the shadow readable. It needs no thread-local storage, and may be called again.
void reserveShadow();
/// Whether the address is in an accessible part of the vast reservation.
bool isReservedShadow(Address address);

/// Where a limit on memory leaves no room for all of the shadow, each part is mapped when needed.
bool isShadowOnDemand();
/// Gives up the parts that describe nothing that is mapped now. False if that was done already.
bool shrinkShadow();
/// Maps the shadow of memory that the heap is about to use. False when memory has run out.
bool prepareShadow(Range bytes);
/// For the handler of SIGSEGV: whether the fault was a read or write of shadow that now exists.
bool mapShadowAt(Address fault);
/// The runtime's own handler calls `mapShadowAt` from here on.
void endEarlyShadowFaults();

/// The first byte that may not be accessed, or the end.
Address firstPoisoned(Range bytes);

/// Why that byte may not be accessed. In a granule that is partly open, the next one tells.
Poison poisonAt(Address address);

/// Whether these bytes of shadow, of which there are at least 8, are all zero.
[[gnu::always_inline]] inline bool isAllZero(const int8_t *at, const int8_t *end) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = uint64_t;
  using Pair [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = uint64_t;
  const auto wordAt = [](const int8_t *start) { return *reinterpret_cast<const Word *>(start); };
  const auto pairAt = [](const int8_t *start) { return *reinterpret_cast<const Pair *>(start); };
  if (end - at <= 16)
    return (wordAt(at) | wordAt(end - 8)) == 0;
  for (; end - at > 64; at += 64)
    if (const Pair bits = pairAt(at) | pairAt(at + 16) | pairAt(at + 32) | pairAt(at + 48);
        bits[0] | bits[1])
      return false;
  Pair bits = pairAt(end - 16);
  for (; end - at > 16; at += 16)
    bits |= pairAt(at);
  return (bits[0] | bits[1]) == 0;
}

/// Never true wrongly; a caller that gets false must look closer. It calls nothing.
[[gnu::always_inline]] inline bool isUnpoisoned(Address start, size_t size) {
  // A length that is negative, or the like, must not lead past the shadow's own end.
  if (size - 1 >= INT32_MAX) [[unlikely]]
    return size == 0;
  if (const long reach = static_cast<long>(start % granuleBytes + size); reach <= 64) [[likely]] {
    uint64_t granules;
    __builtin_memcpy(&granules, shadowOf(start), sizeof granules);
    if (granules == 0)
      return true;
    // A little-endian word has the first granules lowest, with a bit for each of their bytes.
    const unsigned open = __builtin_ctzll(granules) & 0x38U;
    return reach - open <= 0 || reach - open <= static_cast<int8_t>(granules >> open);
  }
  const Address last = start + size - 1;
  if (!isAllZero(shadowOf(start), shadowOf(last)))
    return false;
  const int8_t open = *shadowOf(last);
  return open == 0 || static_cast<int8_t>(last % granuleBytes) < open;
}

/// From a granule's start, through the granule of the last byte.
void poison(Range bytes, Poison why);
/// From a granule's start, to the byte.
void unpoison(Range bytes);
/// Opens all granules that lie in the range. A long stretch of shadow goes back to the system.
void clearShadow(Range bytes);

/// Writes an even number of shadow bytes, without a call. With none, it writes two on either side.
[[gnu::always_inline]] inline void fillShadow(int8_t *start, size_t count, Poison with) {
  forEachPiece<2>(addressOf(start), count, [=](Address at) {
    const auto two = static_cast<uint16_t>(eightOf(static_cast<uint8_t>(with)));
    __builtin_memcpy(pointerTo(at), &two, sizeof two);
  });
}

/// For a block in a run, whose slot is wholly poisoned between its uses.
[[gnu::always_inline]] inline void unpoisonSmallBlock(const Chunk &chunk) {
  constexpr uint8_t shut = static_cast<uint8_t>(Poison::Heap);
  constexpr size_t least = Chunk::headBytes + Chunk::leastTailBytes;
  // The shadow of a chunk's last 32 bytes, by how much longer than the least its tail is.
  static constexpr auto lastFour = [] {
    std::array<std::array<uint8_t, 4>, Chunk::alignment> table{};
    for (size_t extra = 0; extra < table.size(); ++extra)
      for (size_t open = 32 - Chunk::leastTailBytes - extra; uint8_t &granule : table[extra]) {
        granule = open >= granuleBytes ? 0 : open ? open : shut;
        open -= std::min(open, granuleBytes);
      }
    return table;
  }();
  const size_t body = (chunk.bytes() - 32) / granuleBytes;
  int8_t *shadow = shadowOf(chunk.user);
  fillShadow(shadow, body, Poison::None);
  __builtin_memcpy(shadow + body - 2, &lastFour[chunk.bytes() - least - chunk.size], 4);
  __builtin_memset(shadow - 2, shut, 2);
}

[[gnu::always_inline]] inline void poisonSmallBlock(const Chunk &chunk) {
  const size_t body = (chunk.bytes() - 32) / granuleBytes;
  fillShadow(shadowOf(chunk.user), body, Poison::Heap);
  __builtin_memset(shadowOf(chunk.user) + body, static_cast<uint8_t>(Poison::Heap), 2);
}

} // namespace heapwarden
