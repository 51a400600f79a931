#pragma once

#include "runtime/platform/linux/system_call.h"

#include <ctime>

namespace heapwarden {

inline uint64_t microsecondsOn(clockid_t clock) {
  timespec now{};
  // Tests often replace clock_gettime with a clock of their own.
  systemCall(SYS_clock_gettime, clock, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
}

} // namespace heapwarden
