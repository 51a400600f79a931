#pragma once

#include "runtime/os/address.h"
#include "runtime/os/function_ref.h"

namespace heapwarden {

/// Visits what the program has registered with epoll, which often is its only pointer to a
/// connection.
void forEachEpollDatum(FunctionRef<void(Address)> visit);

} // namespace heapwarden
