// Tells calls of the C and C++ libraries from calls of functions that only share their names.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/DenseMap.h"

namespace heapwarden::rewrite {

/// Where the call names its function; invalid if it calls a member or a computed pointer.
clang::SourceLocation calleeName(const clang::CallExpr &call);

/// Whether everything that the callee's name finds is in namespace std.
bool callsStandardFunction(const clang::CallExpr &call);

class Callees {
public:
  explicit Callees(clang::ASTContext &context) : context(context) {}

  /// The C library's function that the call reaches in every instantiation, or null.
  const clang::FunctionDecl *libcFunction(const clang::CallExpr &call);

private:
  /// Whether argument-dependent lookup could find another function of this name.
  bool hasNamesake(clang::DeclarationName name);

  clang::ASTContext &context;
  llvm::DenseMap<clang::DeclarationName, bool> namesakes;
};

} // namespace heapwarden::rewrite
