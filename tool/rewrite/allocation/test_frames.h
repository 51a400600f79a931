// Keeps each test's own frame on the stack, since reports name the test by it.
#pragma once

#include "tool/rewrite/text/unit.h"

namespace heapwarden::rewrite {

/// Ends each test's body with an empty `asm`, so that its last call cannot become a jump.
void keepTestFrames(Unit &unit);

} // namespace heapwarden::rewrite
