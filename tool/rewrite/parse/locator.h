// Maps Clang's locations to tokens.
#pragma once

#include "tool/rewrite/text/tokens.h"

#include "clang/Basic/SourceManager.h"

#include <optional>

namespace heapwarden::rewrite {

class Locator {
public:
  Locator(const Tokens &tokens, const clang::SourceManager &sources)
      : tokens(tokens), sources(sources) {}

  /// 0 if the location is not in the text.
  TokenIndex at(clang::SourceLocation location) const {
    if (location.isInvalid())
      return 0;
    const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
    return file == sources.getMainFileID() ? tokens.at(offset) : 0;
  }

  /// Nothing unless both ends are in the text, and in order.
  std::optional<TokenRange> range(clang::SourceRange range) const {
    if (range.isInvalid())
      return std::nullopt;
    const TokenIndex first = at(range.getBegin());
    const TokenIndex last = at(sources.getExpansionRange(range.getEnd()).getEnd());
    if (first == 0 || last < first)
      return std::nullopt;
    return TokenRange{first, last};
  }

  template <class Node> std::optional<TokenRange> range(const Node *node) const {
    return range(node->getSourceRange());
  }

private:
  const Tokens &tokens;
  const clang::SourceManager &sources;
};

} // namespace heapwarden::rewrite
