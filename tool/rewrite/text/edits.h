// Changes to preprocessed text. None moves a token to another line.
#pragma once

#include "tool/rewrite/text/tokens.h"

#include "llvm/ADT/Twine.h"

#include <string>
#include <tuple>
#include <vector>

namespace heapwarden::rewrite {

/// Orders two wraps of the same tokens, outermost first.
enum class Layer : unsigned char {
  Statement,
  /// On behalf of the expression that uses the tokens' value.
  Operand,
  /// On behalf of the expression that the tokens are.
  Result,
};

class Edits {
public:
  explicit Edits(const Tokens &tokens) : tokens(tokens) {}

  void wrap(TokenRange range, Layer layer, const llvm::Twine &before, const llvm::Twine &after);
  /// The new text stays inside every wrap that holds the token.
  void replace(TokenIndex token, const llvm::Twine &text);

  bool empty() const { return edits.empty(); }
  /// Appends the edited text, from an offset that precedes every edit.
  void apply(unsigned from, std::string &result);

private:
  enum Phase : unsigned char { Close, Open, Replace };
  struct Edit {
    /// The offset, the phase, and then the nesting.
    std::tuple<unsigned, Phase, long, int> order;
    unsigned removed;
    std::string text;
  };

  const Tokens &tokens;
  std::vector<Edit> edits;
};

/// A string literal that holds these bytes in any source or execution character set.
std::string stringLiteral(llvm::StringRef bytes);

std::string hexLiteral(unsigned long value);

} // namespace heapwarden::rewrite
