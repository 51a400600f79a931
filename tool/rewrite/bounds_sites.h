// Finds, for --bounds, the pointer behind each object that is read or written.
#pragma once

#include "tool/rewrite/ast_walk.h"
#include "tool/rewrite/loops.h"

#include "llvm/ADT/DenseSet.h"

namespace heapwarden {

class BoundsFinder : public Finder {
public:
  BoundsFinder(Unit &unit, clang::ASTContext &context)
      : Finder(unit, context), loops(unit, locator) {}

  using Finder::visit;
  void visit(const clang::Stmt &statement, const clang::FunctionDecl *function) override;
  void finish() override { loops.finish(); }

private:
  /// What holds for a whole function.
  struct Scope {
    bool optsOut = false;
    bool hasParallelPragmas = false;
    /// It names a member template without `template`, so no object may become type-dependent.
    bool namesMemberTemplates = false;
  };

  Scope scopeOf(const clang::FunctionDecl &function);
  void use(const clang::Expr &object, Use use);
  /// Follows an object outwards to the pointer through which it is reached.
  void follow(const clang::Expr &object, Access access);
  void followMember(const clang::MemberExpr &member, Access access);
  void checkSubscript(const clang::Expr &element, const clang::Expr &base, Access access);
  void checkPointer(const clang::Expr &operand, Access access, TokenIndex token);
  void checkCallResult(const clang::CallExpr &call, Access access);
  /// `baseSuffix` turns a container for a base into its storage.
  void checkObject(const clang::Expr &object, Access access, const clang::Expr *base,
                   llvm::StringRef baseSuffix = "");
  void checkUnknownOperand(const clang::Expr &operand, Access access, bool isIndexed);

  /// Whether the expression may take a hook, which it can do only once.
  bool claim(const clang::Expr &wrapped, TokenIndex token);
  /// Nothing if the expression, whose pointee is given, is hooked already or cannot be.
  std::optional<AccessSite> makeSite(const clang::Expr &wrapped, TokenIndex token,
                                     clang::QualType pointee, Access access,
                                     const clang::Expr *base, llvm::StringRef baseSuffix = "");

  Loops loops;
  const clang::FunctionDecl *current = nullptr;
  Scope scope;
  llvm::DenseMap<const clang::FunctionDecl *, Scope> scopes;
  llvm::DenseSet<std::pair<const clang::Expr *, TokenIndex>> hooked;
  /// The end of a statement under `#pragma omp atomic`, whose form is fixed.
  TokenIndex atomicUntil = 0;
};

} // namespace heapwarden
