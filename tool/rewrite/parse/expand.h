// Runs Clang's preprocessor over headers that exist only in memory.
#pragma once

#include "tool/rewrite/parse/front_end.h"

namespace heapwarden::rewrite {

/// The first file's tokens, with its includes and macros expanded for the dialect's standard.
std::string expand(const Dialect &dialect, llvm::ArrayRef<MemoryFile> files);

} // namespace heapwarden::rewrite
