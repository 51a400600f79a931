#pragma once

#include "runtime/stack/event.h"

namespace heapwarden {

/// A library with its own copy of the C++ library has its own operators, which reach the runtime
/// as malloc and free. This says whether that may be why the two families differ.
bool passedPrivateOperator(const Event &origin, const Event &release);

} // namespace heapwarden
