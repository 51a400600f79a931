// Locals. An instrumented function poisons the gaps between its own, and clears them when it
// returns. One that is left in another way leaves stale poison, so none is believed unless it is
// found to belong to a frame that is live.
#pragma once

#include "runtime/check/access.h"
#include "runtime/stack/unwinder.h"

namespace heapwarden {

/// GCC's code does not clear a local's shadow when its scope first begins, as Clang's does.
inline constinit bool mayHaveGccFrames = false;

/// Reports the access, or clears the poison and returns false if it is stale.
bool judgeNearLocal(Address poisoned, const BadAccess &bad, Frame from);

/// If the address is in a live frame of this thread, the call that its function is making.
std::optional<Address> callInFrameHolding(Address address);

/// Visits the gaps around the locals of these frames, which hold only what earlier calls have left.
void forEachGapInFrames(Unwinder frames, FunctionRef<void(Range)> visit);

/// An array of variable length, or a block from alloca, in the function that `pc` is in.
void poisonAroundAlloca(Address start, size_t size, Address pc);

} // namespace heapwarden
