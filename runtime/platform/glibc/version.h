#pragma once

#include <cstdlib>
#include <gnu/libc-version.h>

namespace heapwarden {

/// From 2.38 on, aligned_alloc refuses an alignment that is no power of two; see aligned_alloc(3).
inline bool alignedAllocIsStrict() {
  char *rest = nullptr;
  const long major = strtol(gnu_get_libc_version(), &rest, 10);
  return major > 2 || strtol(rest + 1, nullptr, 10) >= 38;
}

} // namespace heapwarden
