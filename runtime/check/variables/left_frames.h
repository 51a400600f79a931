// Functions that are left without returning leave the poison of their frames behind. Wherever the
// runtime sees that coming, it clears the poison.
#pragma once

#include "runtime/base/address.h"

#include <ucontext.h>

namespace heapwarden {

/// Frames above `sp` are about to be left without returning.
void clearStackPoison(Address sp);

/// A handler of the program's is about to run. If it jumps out, it leaves the interrupted frames.
void noteInterruptedFrames(const ucontext_t &context);

/// The program prepares its fibers by makecontext, or announces its switches. Otherwise it may use
/// the stack of a fiber that it has dropped again, unseen.
inline constinit bool fibersAreSeen = false;

} // namespace heapwarden
