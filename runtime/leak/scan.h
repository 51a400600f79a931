// The leak scan: mark what the roots reach, and report the rest.
#pragma once

#include "runtime/leak/live_stack.h"
#include "runtime/platform/linux/stopped_threads.h"

namespace heapwarden {

/// Reports the unreachable blocks allocated in epoch `since` or later that no earlier scan has
/// reported, and inspects every chunk on the way. Returns false if memory ran out.
bool scanForLeaks(const LiveStack &own, const StoppedThreads &stopped, uint32_t since,
                  bool listsReachable);

} // namespace heapwarden
