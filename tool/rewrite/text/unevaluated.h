// The operands that never run, and so take no hooks.
#pragma once

#include "tool/rewrite/text/tokens.h"

namespace heapwarden::rewrite {

/// For each token, whether it is in an operand of sizeof, decltype or the like.
std::vector<bool> findUnevaluated(const Tokens &tokens, bool isCxx);

} // namespace heapwarden::rewrite
