// Finds, for --bounds, the subscripts that can leave their object and stay in valid memory.
//
// Only the index is wrapped, so the element keeps its type and all that depends on it.
#pragma once

#include "tool/rewrite/parse/walk.h"

#include "llvm/ADT/DenseSet.h"

namespace heapwarden::rewrite {

/// Asks for a parse of all the user's code that may hold a subscript.
void askForSubscripts(Unit &unit);

/// Whether the statement around the token seems to hold a subscript.
bool sharesStatementWithSubscript(const Tokens &tokens, TokenIndex token);

class SubscriptFinder : public Finder {
public:
  using Finder::Finder;

  using Finder::visit;
  void visit(const clang::Stmt &statement, const Surroundings &around) override;

private:
  /// `base[index]`, `*(base + index)` or `(base + index)->member`.
  struct Subscript {
    const clang::Expr &whole;
    const clang::Expr &base;
    const clang::Expr &index;
  };

  /// A hook of subscripts.h, and its arguments between the index and the use.
  struct Check {
    llvm::StringRef hook;
    std::string arguments;
    int flags = 0;
  };

  static std::optional<Subscript> asSubscript(const clang::Stmt &statement);
  bool isExempt(const Surroundings &around) const;
  std::optional<long> constantValue(const clang::Expr &index) const;

  /// `text` is a copy of the base.
  std::optional<Check> checkFor(const Subscript &subscript, const std::string &text) const;
  std::optional<Check> checkForPointer(const Subscript &subscript, const std::string &text) const;
  std::optional<Check> checkForUnknown(const Subscript &subscript, const std::string &text) const;
  void hook(TokenRange index, const Check &check, int use);

  llvm::DenseSet<std::pair<TokenIndex, TokenIndex>> hookedIndexes;
};

} // namespace heapwarden::rewrite
