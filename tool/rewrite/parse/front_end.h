// Runs Clang's front end on files that exist only in memory.
#pragma once

#include "tool/rewrite/text/dialect.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace clang {
class DiagnosticConsumer;
class FrontendAction;
} // namespace clang

namespace heapwarden::rewrite {

struct MemoryFile {
  llvm::StringRef path;
  /// A NUL follows it.
  llvm::StringRef text;
};

/// The first file is the input. The others may be included, with / as the search path.
void runFrontEnd(std::unique_ptr<clang::FrontendAction> action, const Dialect &dialect,
                 llvm::ArrayRef<MemoryFile> files, clang::DiagnosticConsumer &diagnostics);

} // namespace heapwarden::rewrite
