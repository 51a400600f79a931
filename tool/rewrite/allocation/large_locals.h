// The driver has the compiler fill unset locals with a pattern. For a large buffer in a hot
// function that can cost far more than the function itself, and GCC has no option to limit the
// size.
#pragma once

#include "tool/rewrite/text/unit.h"

namespace heapwarden::rewrite {

/// Exempts each local array in the user's code that is large, or whose size its tokens do not tell.
void exemptLargeLocals(Unit &unit);

} // namespace heapwarden::rewrite
