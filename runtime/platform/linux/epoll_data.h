#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/processor.h"

namespace heapwarden {

/// Visits what the program has registered with epoll, which often is its only pointer to a
/// connection.
void forEachEpollDatum(FunctionRef<void(Address)> visit);

} // namespace heapwarden
