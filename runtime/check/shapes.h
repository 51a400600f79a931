// Most call stacks make blocks of one size. For those, the fast paths are compiled once for each
// chunk length, which turns their arithmetic and their branches into constants.
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/shadow.h"

#include <array>
#include <utility>

namespace heapwarden {

/// A shape is a chunk's length in units of its alignment. Those below the least stand for any.
constexpr size_t shapeCount = 16;

constexpr uint8_t shapeOf(size_t size) {
  const size_t shape = Chunk::bytesFor(size) / Chunk::alignment;
  return shape < shapeCount ? shape : 0;
}

/// `Path<WithShadow, Length>::run`, for the blocks of this event. `Length` is 0 for any.
template <template <bool, size_t> class Path>
[[gnu::always_inline]] inline auto pathFor(const Event &origin) {
  static constexpr auto paths = []<size_t... Index>(std::index_sequence<Index...>) {
    constexpr auto lengthOf = [](size_t shape) {
      return shape < shapeOf(0) ? 0 : shape * Chunk::alignment;
    };
    return std::array{Path<Index % 2, lengthOf(Index / 2)>::run...};
  }(std::make_index_sequence<2 * shapeCount>());
  return paths[size_t{2} * origin.shape.load(std::memory_order_relaxed) + hasShadow];
}

} // namespace heapwarden
