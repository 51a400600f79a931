// Finds new, delete and the malloc family in the syntax tree.
#pragma once

#include "tool/rewrite/allocation/callees.h"
#include "tool/rewrite/allocation/candidates.h"
#include "tool/rewrite/parse/walk.h"

namespace heapwarden::rewrite {

class AllocationFinder : public Finder {
public:
  AllocationFinder(Unit &unit, clang::ASTContext &context, Candidates &candidates)
      : Finder(unit, context), candidates(candidates), callees(context) {}

  void visit(const clang::Decl &declaration) override;
  void visit(const clang::Stmt &statement, const Surroundings &around) override;

private:
  void visitNew(const clang::CXXNewExpr &expression);
  void visitDelete(const clang::CXXDeleteExpr &expression);
  void visitCall(const clang::CallExpr &call, const Surroundings &around);
  void visitMallocCall(const clang::CallExpr &call, Candidate &site, TokenRange range,
                       const Surroundings &around);
  /// Closes a candidate whose name turns out to mean something else.
  void dismiss(clang::SourceLocation name);

  /// The candidate for the keyword that starts the range, after any `::`.
  Candidate *keywordSite(std::optional<TokenRange> range);
  bool isBarredFromTemplates(clang::QualType type) const;

  Candidates &candidates;
  Callees callees;
};

} // namespace heapwarden::rewrite
