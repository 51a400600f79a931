#pragma once

#include <cstdint>
#include <ctime>

namespace heapwarden {

inline uint64_t microsecondsNow() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

} // namespace heapwarden
