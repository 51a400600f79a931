// The frames that glibc puts below main, and between exit and its handlers.
#pragma once

#include "runtime/base/address.h"

extern "C" [[gnu::visibility("default")]] void *__libc_stack_end;

namespace heapwarden {

/// Where the kernel's part of the main stack starts: the arguments and the environment.
inline Address endOfMainFrames() { return addressOf(__libc_stack_end); }

/// A handler is called by __run_exit_handlers, and that by exit or quick_exit.
constexpr int framesFromHandlerToExit = 2;

/// When main has returned, __libc_start_call_main calls exit, under __libc_start_main and _start.
constexpr int framesFromMainsCallerToEntry = 2;
constexpr size_t entryFrameBytes = 64;

} // namespace heapwarden
