// What keeps a site's blocks alive: a global or a frame, and the blocks in between.
#pragma once

#include "runtime/base/function_ref.h"

#include <cstdint>
#include <span>

namespace heapwarden {

/// For each of these allocating events, writes the chain that holds most of its bytes. Other
/// threads run meanwhile. `settle` is given those that need no second try. Call with Lock::Sweep.
void logHolders(std::span<const uint32_t> origins, FunctionRef<void(uint32_t)> settle);

} // namespace heapwarden
