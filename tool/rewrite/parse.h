// Runs Clang over a unit, skipping the function bodies that hold nothing to rewrite.
#pragma once

#include "tool/rewrite/parse_text.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
}

namespace heapwarden {

/// Calls `use` with the syntax tree. Errors in the text are ignored, since they may be GCC's
/// dialect; a crash in Clang or in `use` is an error.
llvm::Error parse(const Unit &unit, Extent extent,
                  llvm::function_ref<void(clang::ASTContext &)> use);

} // namespace heapwarden
