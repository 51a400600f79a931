// Finds new, delete and the malloc family in the syntax tree.
#pragma once

#include "tool/rewrite/ast_walk.h"
#include "tool/rewrite/callees.h"

#include "llvm/ADT/DenseMap.h"

namespace heapwarden {

class AllocationFinder : public Finder {
public:
  AllocationFinder(Unit &unit, clang::ASTContext &context)
      : Finder(unit, context), callees(context) {}

  void visit(const clang::Decl &declaration) override;
  void visit(const clang::Stmt &statement, const clang::FunctionDecl *function) override;

private:
  void visitNew(const clang::CXXNewExpr &expression);
  void visitDelete(const clang::CXXDeleteExpr &expression);
  void visitCall(const clang::CallExpr &call);
  void visitMallocCall(const clang::CallExpr &call, Candidate &site, TokenRange range);
  void visitCast(const clang::CastExpr &cast);
  /// Closes a candidate whose name turns out to mean something else.
  void dismiss(clang::SourceLocation name);

  /// The candidate for the keyword that starts the range, after any `::`.
  Candidate *keywordSite(std::optional<TokenRange> range);
  bool isBarredFromTemplates(clang::QualType type) const;
  KnownType describe(clang::QualType type) const;

  Callees callees;
  /// For a call, the outermost cast that makes its result a pointer to a type.
  llvm::DenseMap<const clang::Expr *, const clang::CastExpr *> resultCasts;
};

} // namespace heapwarden
