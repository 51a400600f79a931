// The count that compilers put before the elements of an array whose type has a destructor. It
// takes a size_t, or the elements' alignment if that is more (Itanium C++ ABI, section 2.7).
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

#include <optional>

namespace heapwarden {

inline size_t &arrayCountBefore(Address firstElement) {
  return pointerTo<size_t>(firstElement)[-1];
}

/// Whether a count stands before `pointer`, and its elements fill the rest of the block.
/// `elementBytes` is 0 where their size is not known.
bool followsArrayCount(const Block &block, Address pointer, size_t elementBytes);

/// The array that a new[] expression made in a block.
struct ArrayShape {
  size_t countBytes = 0;
  size_t elements = 0;
};
std::optional<ArrayShape> arrayShapeOf(const Block &block);

} // namespace heapwarden
