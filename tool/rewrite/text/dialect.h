// What the rewriter needs to know of the user's compiler options.
#pragma once

#include "tool/rewrite/text/request.h"

#include "clang/Basic/LangStandard.h"

#include <string>
#include <utility>
#include <vector>

namespace heapwarden::rewrite {

struct Dialect {
  explicit Dialect(const Request &request);

  /// The path as the compiler records it, after the prefix maps.
  std::string mapPath(llvm::StringRef path) const;
  bool hasConstexpr() const;

  bool isCxx;
  bool forClang;
  bool checksBounds;
  bool optimizes = false;
  clang::LangStandard::Kind standard;
  /// Options of Clang's front end that follow from the user's.
  std::vector<std::string> parseFlags;
  std::vector<std::pair<std::string, std::string>> prefixMaps;
};

} // namespace heapwarden::rewrite
