#pragma once

#include <cstddef>

namespace heapwarden {

/// Inspects every chunk, and returns how many were damaged. The caller has stopped other threads.
size_t inspectAllChunks();

/// Whether the allocator's own structures keep their invariants, on the same condition.
bool heapStructureIsSound();

} // namespace heapwarden
