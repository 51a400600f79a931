// Events and modules go to the log once, before the first finding that needs them. Call with
// Lock::Findings.
#pragma once

#include "runtime/event/event.h"
#include "runtime/stack/modules.h"

namespace heapwarden {

void logModule(Module &module);
void logEvent(Event &event);

/// Null for the unknown form.
const char *nameOf(Form form);

} // namespace heapwarden
