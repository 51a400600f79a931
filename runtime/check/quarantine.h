// Where released blocks wait before their memory is used again, so that a late write or a second
// release is still recognised. Small blocks of busy stacks wait in their thread's cache instead.
#pragma once

#include "runtime/heap/block.h"

namespace heapwarden {

void quarantine(const Block &released);

/// Ends all waiting, and gives the system what is then unused. False if there was nothing.
bool releaseIdleMemory(size_t topPad);

} // namespace heapwarden
