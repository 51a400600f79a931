// Where a leaked block was last held. An owner that is released without one of its parts loses
// blocks from many lines, and only that release says that they are one bug.
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

namespace heapwarden {

/// Notes the live blocks that `holder` points to as it is released. This is dear, and is for a
/// sample of the releases.
void noteHeldBlocks(const Block &holder, const Event &release);

/// After a scan that found leaks: logs the notes about blocks that have since been leaked or
/// released.
void logLastHolders();

} // namespace heapwarden
