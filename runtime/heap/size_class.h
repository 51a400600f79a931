// The slot sizes of runs: every multiple of 16 up to 512 bytes, then four to each doubling.
#pragma once

#include "runtime/heap/shadow.h"

#include <array>
#include <bit>

namespace heapwarden {

constexpr size_t smallestSlot = Chunk::bytesFor(0);
constexpr size_t largestExactSlot = 512;
constexpr size_t largestSlot = 16 * kibibyte;
constexpr unsigned sizeClassCount = 51;

/// The least distance from a block to the next where there is a shadow. AddressSanitizer's steps
/// are the same, so an access that misses every block there does so here too.
constexpr size_t gapFor(size_t size) {
  size_t gap = 16;
  for (const size_t largestWithGap : {48, 96, 448, 3968, 16128, 32256, 64512})
    gap *= size > largestWithGap ? 2 : 1;
  return gap;
}

constexpr size_t largestSmallSize = largestSlot - 256;
static_assert(largestSmallSize + gapFor(largestSmallSize) == largestSlot);
/// An array may ask for this much more gap.
constexpr size_t largestExtraGap = 768;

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

/// By size, in steps of 8 bytes.
using ClassTable = std::array<uint8_t, (largestSmallSize + largestExtraGap) / 8 + 1>;

constexpr ClassTable makeClassTable(bool withGaps) {
  ClassTable classes{};
  uint8_t sizeClass = 0;
  for (size_t size = 0; size / 8 < classes.size(); size += 8) {
    size_t bytes = withGaps ? size + gapFor(size) : 0;
    // AddressSanitizer's own rounding widens its gaps.
    if (bytes > 256)
      bytes = roundUp(bytes, std::bit_floor(bytes) / 4);
    while (sizeClass + 1U < sizeClassCount &&
           slotBytesOfClass[sizeClass] < std::max(bytes, Chunk::bytesFor(size)))
      ++sizeClass;
    classes[size / 8] = sizeClass;
  }
  return classes;
}

inline constexpr ClassTable tightClasses = makeClassTable(false);
inline constexpr ClassTable classesWithGaps = makeClassTable(true);

inline size_t sizeClassFor(size_t size, bool withGaps = hasShadow) {
  return (withGaps ? classesWithGaps : tightClasses)[(size + 7) / 8];
}

} // namespace heapwarden
