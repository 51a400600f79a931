// The short quarantine of --light, which has no sweeps: released blocks wait in queues of a fixed
// length, so that a late write or a second release is often still recognised.
#pragma once

#include "runtime/heap/block.h"

namespace heapwarden {

/// A small block waits in its thread's cache, unless it is early or the thread has none.
void quarantine(const Block &released, bool isEarly);

/// Ends what waiting can be ended, and gives the system what is then unused. False if there was
/// nothing.
bool releaseIdleMemory(size_t topPad);

} // namespace heapwarden
