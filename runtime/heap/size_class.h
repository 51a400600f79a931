// The slot sizes of runs: every multiple of 16 up to 512 bytes, then four to each doubling.
#pragma once

#include "runtime/heap/chunk.h"

#include <array>
#include <bit>

namespace heapwarden {

constexpr size_t smallestSlot = Chunk::bytesFor(0);
constexpr size_t largestExactSlot = 512;
constexpr size_t largestSlot = 16 * kibibyte;
constexpr size_t largestSmallSize = largestSlot - Chunk::headBytes - Chunk::leastTailBytes;
/// Up to here a chunk fills its slot. The fast paths serve these sizes.
constexpr size_t largestTinySize = largestExactSlot - Chunk::headBytes - Chunk::leastTailBytes;
constexpr unsigned sizeClassCount = 51;

constexpr auto slotBytesOfClass = [] {
  std::array<uint32_t, sizeClassCount> slots{};
  uint32_t bytes = smallestSlot;
  for (uint32_t &slot : slots) {
    slot = bytes;
    bytes += bytes < largestExactSlot ? Chunk::alignment : std::bit_floor(bytes) / 4;
  }
  return slots;
}();
static_assert(slotBytesOfClass.back() == largestSlot);

inline constexpr auto classesByChunkUnits = [] {
  std::array<uint8_t, largestSlot / Chunk::alignment + 1> classes{};
  uint8_t sizeClass = 0;
  for (size_t units = 0; units < classes.size(); ++units) {
    sizeClass += units * Chunk::alignment > slotBytesOfClass[sizeClass];
    classes[units] = sizeClass;
  }
  return classes;
}();

constexpr size_t sizeClassFor(size_t size) {
  if (size <= largestTinySize)
    return (Chunk::bytesFor(size) - smallestSlot) / Chunk::alignment;
  return classesByChunkUnits[Chunk::bytesFor(size) / Chunk::alignment];
}

} // namespace heapwarden
