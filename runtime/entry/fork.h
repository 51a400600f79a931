// Children that get a copy of this process's memory. Each is checked like any other process.
#pragma once

#include "runtime/platform/processor.h"

#include "runtime/stack/unwinder.h"

#include <cstdarg>
#include <sys/types.h>

namespace heapwarden {

void watchForks();

// The ways to a child that run no fork handlers. Each is given the C library's function.
pid_t watchedBareFork(pid_t (*bareFork)());
long watchedSystemCall(long (*call)(long, ...), long number, va_list arguments, Caller caller);

/// Set by `daemon`, whose parent ends inside the C library, right after the fork.
extern constinit thread_local bool endsAfterFork;

} // namespace heapwarden
