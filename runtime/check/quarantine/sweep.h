// The quarantine of the default mode: a released block is used again only when a sweep of the
// program's memory has found no pointer to it. No thread is stopped, because a pointer that is
// missed means only an early reuse, never a false finding.
#pragma once

#include "runtime/heap/span.h"

namespace heapwarden {

/// A thread adds up this much before it tells.
constexpr size_t bytesCountedAtOnce = 8 * kibibyte;

/// What a released block of this span keeps from other use.
size_t bytesHeldBy(const Span &span);

/// Sweeps once enough has been released.
void countReleased(size_t bytes);

/// Sweeps, unless so little has been released that it would not pay.
void sweepIfWorthwhile();

/// For when memory has run out: ends the wait of every block, pointers or not.
void abandonQuarantine();

/// A child must not sweep its parent's whole heap for the few bytes that it releases itself.
void postponeSweepAfterFork();

size_t sweepCount();

} // namespace heapwarden
