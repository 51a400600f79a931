// Inserts hook calls into preprocessed C and C++.
#pragma once

#include "tool/rewrite/text/request.h"

#include "llvm/Support/Error.h"

namespace heapwarden::rewrite {

struct Result {
  /// Preprocessed text for the same compiler; empty if nothing needed a hook.
  std::string text;
  unsigned sitesFound = 0;
  unsigned sitesReached = 0;
  /// A message for each place that may lack a hook or a type. Each starts with "path:line: ".
  std::vector<std::string> shortfalls;
  /// Likewise, what Clang could not parse in the user's own files.
  std::vector<std::string> parseErrors;
};

/// An error is the reason why the text cannot be rewritten, a crash in Clang included.
llvm::Expected<Result> insertHooks(const Request &request);

/// The lines of a rewritten text that come from neither system headers nor heapwarden.
std::string userPart(llvm::StringRef rewritten);

} // namespace heapwarden::rewrite
