#pragma once

#include "runtime/event/event.h"

namespace heapwarden {

/// realloc. `pointer` is not null and `size` is not 0.
void *reallocate(Address pointer, size_t size, Form form, Caller caller);

} // namespace heapwarden
