// Covers a stretch of memory with pieces that may overlap. Sizes vary from one call to the next, so
// each branch on them is often predicted wrongly, which costs more than a few stores too many.
#pragma once

#include "runtime/platform/processor.h"

#include <algorithm>

namespace heapwarden {

/// The stretch is a multiple of `Piece` long. An empty one gets a piece on either side.
template <size_t Piece, class Visit>
[[gnu::always_inline]] inline void forEachPiece(Address start, size_t bytes, Visit visit) {
  constexpr size_t four = 4 * Piece;
  const auto visitFour = [&](Address at) __attribute__((always_inline)) {
    visit(at);
    visit(at + Piece);
    visit(at + 2 * Piece);
    visit(at + 3 * Piece);
  };
  if (bytes < four) [[likely]] {
    visit(start);
    visit(start + (bytes / 2 & Piece));
    visit(start + bytes - Piece);
  } else if (bytes <= 4 * four) {
    const size_t second = std::min(bytes - four, four);
    visitFour(start);
    visitFour(start + second);
    visitFour(start + bytes - four - second);
    visitFour(start + bytes - four);
  } else {
    for (Address at = start; at < start + bytes - four; at += four) {
      visitFour(at);
      // Or the compiler makes this loop a call of memset.
      asm("");
    }
    visitFour(start + bytes - four);
  }
}

} // namespace heapwarden
