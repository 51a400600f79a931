// An alternate signal stack for a thread whose program has set none, so that a stack overflow can
// be noted before it ends the process. The program does not see it.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/processor.h"

#include <csignal>

namespace heapwarden {

/// `stack` is 0, or what an earlier call left there for a thread that has ended.
void lendSignalStack(Address &stack);
void withdrawSignalStack();

bool isOnSignalStack();

/// sigaltstack as the program sees it. Returns 0 or a negated errno value.
long programSignalStack(const stack_t *wanted, stack_t *previous);

/// Runs `work` on a stack of the runtime's own. The program's may be small, or lie in memory that a
/// scan reads.
void runOnOwnStack(FunctionRef<void()> work);

} // namespace heapwarden
