// Counting the blocks in use, while other threads run.
#pragma once

#include "runtime/platform/vector.h"

namespace heapwarden {

struct Usage {
  size_t bytes = 0;
  size_t blocks = 0;
};

/// Returns the total. `byOrigin` is indexed by the id of the allocating event.
Usage countLiveBlocks(LastingVector<Usage> &byOrigin);

} // namespace heapwarden
