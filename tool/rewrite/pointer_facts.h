// What an expression's own shape tells of its pointers and its effects.
#pragma once

#include "clang/AST/Expr.h"

namespace heapwarden {

/// The operand that is indexed. Clang takes it for the right one whenever that is dependent.
const clang::Expr &subscriptBase(const clang::ArraySubscriptExpr &subscript);

/// Whether the object is a variable, a literal or a temporary, or a part of one.
bool isOffHeap(const clang::Expr &object);
bool pointsOffHeap(const clang::Expr &pointer);

/// Whether the call is of a standard container's accessor, which neither writes nor releases.
bool isStandardAccessor(const clang::CallExpr &call);

/// Whether evaluating the expression again changes nothing and gives the same value.
bool isRepeatable(const clang::Expr &expression);

/// Whether the statement or anything in it satisfies the predicate. Unevaluated operands do not
/// count.
bool containsNode(const clang::Stmt &root, llvm::function_ref<bool(const clang::Stmt &)> predicate);

} // namespace heapwarden
