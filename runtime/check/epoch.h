// A live block's epoch says when it was allocated, as far as leak checks care.
#pragma once

#include "runtime/heap/record.h"

#include <algorithm>

namespace heapwarden {

/// Never a leak, and keeps what it points to.
constexpr uint32_t ignoredEpoch = (1U << eventIdBits) - 1;
/// Reported as a leak already.
constexpr uint32_t leakedEpoch = ignoredEpoch - 1;

inline constinit std::atomic<uint32_t> currentEpoch = 0;
/// `ignoredEpoch` while this thread ignores its allocations, otherwise 0.
inline constinit thread_local uint32_t ignoring = 0;

inline uint32_t epochForNewBlock() {
  return currentEpoch.load(std::memory_order_relaxed) | ignoring;
}

/// Returns the epoch of the blocks that are allocated from now on. After a million, all are one.
inline uint32_t startEpoch() {
  uint32_t epoch = currentEpoch;
  while (epoch + 1 < leakedEpoch && !currentEpoch.compare_exchange_weak(epoch, epoch + 1)) {
  }
  return std::min(epoch + 1, leakedEpoch - 1);
}

} // namespace heapwarden
