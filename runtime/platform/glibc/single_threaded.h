#pragma once

#include <sys/single_threaded.h>

namespace heapwarden {

/// True only if no other thread has ever been started.
inline bool isSingleThreaded() { return __libc_single_threaded; }

} // namespace heapwarden
