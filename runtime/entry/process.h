// The start and the end of a checked process.
#pragma once

#include "runtime/leak/live_stack.h"

#include <optional>

namespace heapwarden {

/// Whether the runtime is this process's allocator, and the process is not a child of vfork.
bool isCheckedProcess();

/// Runs the final checks, leaving other threads stopped. Returns the status to end with, if the
/// findings call for one of their own. Later calls do nothing.
std::optional<int> finishProcess(const LiveStack &own);

/// Notes that a fatal signal is ending the process, and reports what may have led to it.
void noteCrash();

/// Notes that the process is about to be replaced, and reports the damage that would go with it.
void noteExec();

/// Scans for leaks from epoch `since` on, and goes on. Returns whether it found an unsuppressed
/// one.
bool checkLeaksNow(const LiveStack &own, uint32_t since);

[[noreturn]] void endProcess(int status);

/// Set by `daemon`, whose parent ends inside the C library, right after the fork.
extern constinit thread_local bool endsAfterFork;

} // namespace heapwarden
