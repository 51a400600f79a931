// Visits the code that the user wrote, as Clang parsed it.
#pragma once

#include "tool/rewrite/hooks.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

#include <optional>

namespace heapwarden {

/// Maps Clang's locations to tokens.
class Locator {
public:
  Locator(const Tokens &tokens, const clang::ASTContext &context)
      : tokens(tokens), sources(context.getSourceManager()) {}

  /// 0 if the location is not in the text.
  TokenIndex at(clang::SourceLocation location) const;
  /// Nothing unless both ends are in the text, and in order.
  std::optional<TokenRange> range(clang::SourceRange range) const;
  std::optional<TokenRange> range(const clang::Stmt *statement) const {
    return range(statement->getSourceRange());
  }

private:
  const Tokens &tokens;
  const clang::SourceManager &sources;
};

/// Sees each node before its children, and a template as written, not its instantiations.
class Finder {
public:
  Finder(Unit &unit, clang::ASTContext &context)
      : unit(unit), context(context), locator(unit.tokens, context) {}
  virtual ~Finder() = default;

  virtual void visit(const clang::Decl &) {}
  /// `function` is the innermost function or lambda around the statement, or null.
  virtual void visit(const clang::Stmt &statement, const clang::FunctionDecl *function) = 0;

  /// Follows the last visit.
  virtual void finish() {}

protected:
  Unit &unit;
  clang::ASTContext &context;
  const Locator locator;
};

/// Leaves out the declarations that hold nothing to rewrite.
void walk(const Unit &unit, clang::ASTContext &context, llvm::ArrayRef<Finder *> finders);

} // namespace heapwarden
