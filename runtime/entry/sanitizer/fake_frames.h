#pragma once

namespace heapwarden {

/// Turns on the check for a use after return wherever the user's own ASan would have it on.
void startReturnChecks();

} // namespace heapwarden
