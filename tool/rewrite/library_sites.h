// Finds calls of the checked library functions in the syntax tree.
#pragma once

#include "tool/rewrite/ast_walk.h"
#include "tool/rewrite/callees.h"
#include "tool/rewrite/library_hooks.h"

namespace heapwarden {

class LibraryFinder : public Finder {
public:
  LibraryFinder(Unit &unit, clang::ASTContext &context) : Finder(unit, context), callees(context) {}

  using Finder::visit;
  void visit(const clang::Stmt &statement, const clang::FunctionDecl *function) override;

private:
  bool isLibraryOwn(const clang::FunctionDecl &callee) const;
  void visitWrapped(const clang::CallExpr &call, const LibraryCall &site,
                    const clang::FunctionDecl &callee, const clang::FunctionDecl &caller);
  void visitPrinter(const clang::CallExpr &call, const LibraryCall &site);
  void visitPrintedStrings(const clang::CallExpr &call, const LibraryCall &site, unsigned format);

  Callees callees;
};

} // namespace heapwarden
