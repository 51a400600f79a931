// Finds the declarations that Clang can do without.
//
// Most of a preprocessed text is headers that the code around the sites never mentions.
#pragma once

#include "tool/rewrite/text/unit.h"

namespace heapwarden::rewrite {

/// The declarations that no site reaches through any chain of names.
std::vector<TokenRange> unneededDeclarations(const Unit &unit);

} // namespace heapwarden::rewrite
