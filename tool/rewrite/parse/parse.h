// Runs Clang over a unit, skipping the function bodies that hold nothing to rewrite.
#pragma once

#include "tool/rewrite/text/unit.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace clang {
class ASTContext;
}

namespace heapwarden::rewrite {

enum class Extent : bool {
  /// Only the declarations that the sites seem to depend on.
  Slice,
  Whole,
};

/// What Clang rejects in the user's own files. The user's compiler may well accept it.
struct ParseError {
  TokenIndex token;
  std::string message;
};

/// Calls `use` with the syntax tree, whatever errors the text has. It fails only if there is no
/// tree, or on a crash in Clang or in `use`.
llvm::Expected<std::vector<ParseError>> parse(const Unit &unit, Extent extent,
                                              llvm::function_ref<void(clang::ASTContext &)> use);

} // namespace heapwarden::rewrite
