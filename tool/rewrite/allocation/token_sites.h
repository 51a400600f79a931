// Reads sites from the tokens alone: new and delete in system headers, and whatever Clang's parse
// lost to an error.
#pragma once

#include "tool/rewrite/allocation/candidates.h"

namespace heapwarden::rewrite {

/// Hooks each candidate that is still open, where the grammar leaves no doubt.
void hookTokenSites(Unit &unit, Candidates &candidates);

} // namespace heapwarden::rewrite
