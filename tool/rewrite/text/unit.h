// One text being rewritten, as every finder of sites sees it.
#pragma once

#include "tool/rewrite/text/dialect.h"
#include "tool/rewrite/text/edits.h"

#include <set>

namespace heapwarden::rewrite {

struct Unit {
  explicit Unit(const Request &request);

  /// Whether the range holds a token that some finder wants Clang to parse.
  bool needsParse(TokenRange range) const;
  /// "path:line" of the token, for a message.
  std::string where(TokenIndex token) const;
  /// Qualified in C++, where argument-dependent lookup would instantiate the arguments' classes.
  std::string hookName(const llvm::Twine &stem) const;

  const Dialect dialect;
  const Tokens tokens;
  /// For each token, whether it is in an operand of sizeof, decltype or the like.
  const std::vector<bool> unevaluated;
  std::set<TokenIndex> toParse;

  Edits edits;
  /// The files of tool/rewrite/hooks that the edits need.
  std::set<llvm::StringRef> hookHeaders;
  /// More declarations for the start of the text.
  std::string declarations;
};

} // namespace heapwarden::rewrite
