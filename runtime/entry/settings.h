// What the program and its environment ask of the runtime.
#pragma once

namespace heapwarden {

/// Reads the options and starts the records. A bad option ends the process.
void startWithSettings(char *const *arguments, char *const *environment);

/// Whether the program's own code, and not an option from outside, has turned leak checks off.
bool programTurnedLeaksOff(bool isAtEnd);

/// If the program defines `__sanitizer_malloc_hook` or `__sanitizer_free_hook`.
void addProgramsObserver();

} // namespace heapwarden
