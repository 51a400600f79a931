// The record of a fatal signal.
#pragma once

#include <csignal>

namespace heapwarden {

/// `usesFreshPattern` says that the fault came through a pointer that was never set.
void recordCrash(const siginfo_t &info, const ucontext_t &context, bool usesFreshPattern);

} // namespace heapwarden
