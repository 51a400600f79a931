#pragma once

#include "runtime/protocol/options.h"

namespace heapwarden {

/// This process's settings.
inline constinit protocol::Options options;

} // namespace heapwarden
