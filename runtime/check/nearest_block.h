#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

namespace heapwarden {

/// Whether a loop could get from one poisoned byte to the other without meeting much poison.
bool isNextStep(Address from, Address to);

/// The block that an access from `start` was meant for, if it met the heap's poison at `poisoned`.
Block blockMeantBy(Address start, Address poisoned, const Event &accessed);

} // namespace heapwarden
