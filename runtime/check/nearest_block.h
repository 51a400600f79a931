#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

namespace heapwarden {

/// The block that an access from `start` was meant for, if it met the heap's poison at `poisoned`.
Block blockMeantBy(Address start, Address poisoned, const Event &accessed);

} // namespace heapwarden
