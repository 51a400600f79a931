#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace heapwarden::driver {

/// A command line, or a part of one.
using Words = std::vector<std::string>;

inline void append(Words &words, llvm::ArrayRef<std::string> more) {
  words.insert(words.end(), more.begin(), more.end());
}

} // namespace heapwarden::driver
