// Objects that a class's operator new did not give a block of their own. The table is bounded: a
// newer object may push an older one out, whose release then goes unchecked.
#pragma once

#include "runtime/event/event.h"

namespace heapwarden {

void rememberPoolObject(Address object, const Event &origin);

/// Forgets the object, and returns the event that made it, or null.
Event *takePoolObject(Address object);

} // namespace heapwarden
