#pragma once

#include "runtime/base/address.h"

namespace heapwarden {

/// Calls `function(argument)` on the stack that ends at `top`, which is aligned.
extern "C" [[gnu::visibility("hidden")]] void
heapwardenCallOnStack(const void *argument, void (*function)(const void *), Address top);

} // namespace heapwarden
