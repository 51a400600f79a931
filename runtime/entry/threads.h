// The start and the end of threads.
#pragma once

namespace heapwarden {

/// From now on, new threads are watched. Call in the first thread.
void watchThreads();

} // namespace heapwarden
