#pragma once

namespace heapwarden {

/// Whether gdb or lldb traces this process. Unlike strace, they keep SIGTRAP for themselves.
bool isUnderDebugger();

} // namespace heapwarden
