// Pages from the kernel.
#pragma once

#include "runtime/platform/linux/system_call.h"

#include <sys/mman.h>

namespace heapwarden {

constexpr int readWrite = PROT_READ | PROT_WRITE;

/// A mapping call's result, with 0 for failure.
inline Address mappedAddress(long result) { return result < 0 ? 0 : result; }

inline Address mapPages(size_t bytes, int protection = readWrite) {
  return mappedAddress(
      systemCall(SYS_mmap, 0, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/// Puts fresh pages in the place of these.
inline bool renewPages(Range pages, int protection) {
  return systemCall(SYS_mmap, pages.begin, pages.size(), protection,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) >= 0;
}

inline Address remapPages(Range pages, size_t bytes) {
  return mappedAddress(systemCall(SYS_mremap, pages.begin, pages.size(), bytes, MREMAP_MAYMOVE));
}

inline void unmapPages(Range pages) {
  if (!pages.empty())
    systemCall(SYS_munmap, pages.begin, pages.size());
}

inline bool protectPages(Range pages, int protection) {
  return systemCall(SYS_mprotect, pages.begin, pages.size(), protection) == 0;
}

inline long advisePages(Range pages, int advice) {
  return systemCall(SYS_madvise, pages.begin, pages.size(), advice);
}

/// The kernel copies the new signal mask before it rejects the invalid operation.
inline bool isReadable(Address address) {
  return address && systemCall(SYS_rt_sigprocmask, -1, roundDown(address, 8), 0, 8) != -EFAULT;
}

} // namespace heapwarden
