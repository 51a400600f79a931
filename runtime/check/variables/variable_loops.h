// A loop that has left a local or a global runs on through the variables beyond. That is one fault,
// but the same code may also be handed another variable, and overrun that one: a second fault.
#pragma once

#include "runtime/finding/finding.h"

namespace heapwarden {

/// Reports a finding about a variable, and remembers where this thread met the poison.
void reportInVariable(const Finding &finding, Address poisoned);

/// If the access continues the overrun or underrun that this thread reported last, counts it there.
bool countIfRunningOn(Address poisoned, Event &accessed);

} // namespace heapwarden
