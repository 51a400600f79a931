// What the rewriter is asked to do.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace heapwarden::rewrite {

struct Request {
  /// The output of the user's compiler under -E, with its line markers.
  llvm::StringRef text;
  bool isCxx = false;
  /// Whether Clang, not GCC, made the text and will compile the result.
  bool forClang = false;
  /// The user's compiler options, without inputs and outputs. The rewriter takes from them the
  /// dialect and the prefix maps, and ignores the rest.
  std::vector<std::string> flags;
  bool bounds = false;
  /// Parse every declaration, not only those that the sites seem to need. It is slower, and should
  /// give the same result.
  bool parsesWhole = false;
};

} // namespace heapwarden::rewrite
