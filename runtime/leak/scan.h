// The leak scan: mark what the roots reach, and report the rest.
#pragma once

#include "runtime/leak/live_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/protocol/statuses.h"

namespace heapwarden {

struct ScanRequest {
  /// The first epoch whose blocks can be leaks.
  uint32_t since = 0;
  bool listsReachable = false;
  /// For an exec, or a signal such as SIGPIPE; lone_blocks.h says why.
  bool passesLoneBlocks = false;
};

/// Reports the unreachable blocks that no earlier scan has reported, and inspects every chunk on
/// the way. The other threads must all have stopped.
protocol::LeakScan scanForLeaks(const LiveStack &own, const StoppedThreads &stopped,
                                const ScanRequest &request);

/// Only the inspection, of the chunks that this process may have damaged.
void inspectOwnChunks();

} // namespace heapwarden
