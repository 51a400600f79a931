// The leak scan: mark what the roots reach, and report the rest.
#pragma once

#include "runtime/leak/live_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/protocol/statuses.h"

namespace heapwarden {

/// Reports the unreachable blocks allocated in epoch `since` or later that no earlier scan has
/// reported, and inspects every chunk on the way. The other threads must all have stopped.
protocol::LeakScan scanForLeaks(const LiveStack &own, const StoppedThreads &stopped, uint32_t since,
                                bool listsReachable);

/// Only the inspection, of the chunks that this process may have damaged.
void inspectOwnChunks();

} // namespace heapwarden
