// Reads sites from the tokens alone: new and delete in system headers, and whatever Clang's parse
// lost to an error.
#pragma once

#include "tool/rewrite/hooks.h"

namespace heapwarden {

/// Hooks each candidate that is still open, where the grammar leaves no doubt.
void hookTokenSites(Unit &unit);

} // namespace heapwarden
