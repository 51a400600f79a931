// Locals. An instrumented function poisons the gaps between its own, and clears them when it
// returns. One that is left in another way leaves stale poison, so none is believed unless it is
// found to belong to a frame that is live.
#pragma once

#include "runtime/check/access.h"

namespace heapwarden {

/// Reports the access, or clears the poison and returns false if it is stale.
bool judgeNearLocal(Address poisoned, const BadAccess &bad, Frame from);

/// If the address is in a live frame of this thread, the call that its function is making.
std::optional<Address> callInFrameHolding(Address address);

/// Frames above `sp` are about to be left without returning.
void clearStackPoison(Address sp);

/// An array of variable length, or a block from alloca, in the function that `pc` is in.
void poisonAroundAlloca(Address start, size_t size, Address pc);

} // namespace heapwarden
