// The flags with which Clang parses a user's file after the build.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace heapwarden::fix {

std::vector<std::string> parseFlagsFor(llvm::StringRef path, llvm::StringRef module);

} // namespace heapwarden::fix
