#pragma once

extern "C" [[gnu::visibility("default")]] const void *__asan_get_current_fake_stack();

namespace heapwarden {

/// Turns on the check for a use after return wherever the user's own ASan would have it on.
void startReturnChecks();

} // namespace heapwarden
