// The start and the end of a checked process.
#pragma once

#include "runtime/leak/live_stack.h"

#include <csignal>
#include <optional>

namespace heapwarden {

/// Whether the runtime is the allocator of this process, or of the one whose memory it shares.
bool hasStarted();
/// The same, but false in a child of vfork.
bool isCheckedProcess();

/// Runs the final checks, leaving other threads stopped. Returns the status to end with, if the
/// findings call for one of their own. Later calls do nothing.
std::optional<int> finishProcess(const LiveStack &own, bool passesLoneBlocks = false);

/// Notes that a fatal signal is ending the process, and reports what may have led to it.
void noteCrash(const siginfo_t &info, const ucontext_t &context);

/// The process is about to be replaced: reports the damage, and under the gate the leaks, that
/// would go with it.
void checkBeforeExec(const LiveStack &own);

/// In a new child, which answers only for what it does from now on.
void restartAfterFork();

/// Scans for leaks from epoch `since` on, and goes on. Returns whether it found an unsuppressed
/// one. With `FinalScan::Yes` this takes the place of the scan at the end, and happens only once.
enum class FinalScan : bool { No, Yes };
bool checkLeaksNow(const LiveStack &own, uint32_t since, FinalScan isFinal = FinalScan::No);

[[noreturn]] void endProcess(int status);

} // namespace heapwarden
