// GCC's check of an access works out, every time, whether the access fits a granule that is only
// partly open. Nearly always the shadow byte is zero, and that work is wasted. This tests the byte
// first, and moves the work aside. docs/building.md has an example.
#pragma once

#include "llvm/Support/raw_ostream.h"

namespace heapwarden::assembly {

/// Writes assembly that does just what `text` does. What it cannot prove that of stays as it is.
/// The source must have no variable in a named register.
void shortenChecks(llvm::StringRef text, llvm::raw_ostream &stream);

} // namespace heapwarden::assembly
