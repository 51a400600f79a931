// Makes what GCC preprocessed acceptable to Clang, as far as the sites' types depend on it.
#pragma once

#include "tool/rewrite/text/unit.h"

namespace heapwarden::rewrite {

/// Replaces a part of the copy that Clang parses. It is padded, so every token keeps its offset.
inline void overwrite(std::string &copy, unsigned begin, unsigned end,
                      llvm::StringRef replacement = "") {
  std::fill(llvm::copy(replacement, copy.begin() + begin), copy.begin() + end, ' ');
}

/// Edits the copy, and returns the macros and declarations that stand in for what only GCC has.
std::string shimGcc(const Unit &unit, std::string &copy);

} // namespace heapwarden::rewrite
