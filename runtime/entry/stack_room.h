// Instrumented frames are larger than plain ones, so stacks get more room than the program asks
// for. None is added without instrumented code, or where address space is limited.
#pragma once

#include "runtime/base/function_ref.h"

#include <pthread.h>

namespace heapwarden {

/// Maps the room that RLIMIT_STACK now calls for, as far as the hard limit allows.
void widenMainStack();
/// Unmaps what the main thread has not used of that, which would count against a limit on memory.
void narrowMainStack();

/// Gives `create` the same attributes, or the default ones, with a larger stack. It returns 0 for
/// success. False if it failed, or if no room is to be added.
bool createWithWiderStack(const pthread_attr_t *attributes,
                          FunctionRef<int(const pthread_attr_t &, size_t added)> create);

} // namespace heapwarden
