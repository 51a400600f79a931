// What an expression's own shape tells of its pointers and its effects.
#pragma once

#include "clang/AST/Expr.h"

namespace heapwarden::rewrite {

/// The operand that is indexed. In a template, Clang's own guess may be the index.
const clang::Expr &subscriptBase(const clang::ArraySubscriptExpr &subscript);

/// Whether it points to a variable, a literal or a temporary, or into one.
bool pointsOffHeap(const clang::Expr &pointer);

/// Whether the type is a standard smart pointer whose get() gives a plain pointer.
bool ownsArray(clang::QualType type);

/// Whether evaluating the expression again changes nothing and gives the same value.
bool isRepeatable(const clang::Expr &expression);

/// Whether the base has the same value before and after the index is computed.
bool isStableBase(const clang::Expr &base, const clang::Expr &index);

} // namespace heapwarden::rewrite
