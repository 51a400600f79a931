// Inserts hook calls into preprocessed C and C++.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace heapwarden {

struct RewriteRequest {
  /// The output of the user's compiler under -E, with its line markers.
  llvm::StringRef text;
  bool isCxx = false;
  /// Whether Clang, not GCC, made the text and will compile the result.
  bool forClang = false;
  /// The user's compiler options, without inputs and outputs. The rewriter takes from them the
  /// dialect and the prefix maps, and ignores the rest.
  std::vector<std::string> flags;
  bool bounds = false;
};

struct RewriteResult {
  /// Preprocessed text for the same compiler; empty if nothing needed a hook.
  std::string text;
  unsigned sitesFound = 0;
  /// "path:line" of each site that was found and not reached.
  std::vector<std::string> missedSites;
};

/// An error is the reason why the text cannot be rewritten, a crash in Clang included.
llvm::Expected<RewriteResult> rewrite(const RewriteRequest &request);

/// The lines of a rewritten text that come from neither system headers nor heapwarden.
std::string userPart(llvm::StringRef rewritten);

} // namespace heapwarden
