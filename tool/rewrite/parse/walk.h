// Visits the code that the user wrote, as Clang parsed it.
#pragma once

#include "tool/rewrite/parse/locator.h"
#include "tool/rewrite/text/unit.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace heapwarden::rewrite {

struct Surroundings {
  /// The innermost function or lambda, or null.
  const clang::FunctionDecl *function;
  /// The statements and expressions that hold this one, outermost first.
  llvm::ArrayRef<const clang::Stmt *> parents;
};

/// Sees each node before its children, and a template as written, not its instantiations.
class Finder {
public:
  Finder(Unit &unit, clang::ASTContext &context)
      : unit(unit), context(context), locator(unit.tokens, context.getSourceManager()) {}
  virtual ~Finder() = default;

  virtual void visit(const clang::Decl &) {}
  virtual void visit(const clang::Stmt &statement, const Surroundings &around) = 0;

protected:
  Unit &unit;
  clang::ASTContext &context;
  const Locator locator;
};

/// Leaves out the declarations that hold nothing to rewrite.
void walk(const Unit &unit, clang::ASTContext &context, llvm::ArrayRef<Finder *> finders);

} // namespace heapwarden::rewrite
