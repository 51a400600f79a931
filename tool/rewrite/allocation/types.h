// The type of an allocation, where the rewriter must work it out itself.
#pragma once

#include "tool/rewrite/allocation/hook_calls.h"
#include "tool/rewrite/parse/walk.h"

namespace heapwarden::rewrite {

/// For an array, its element. Empty for a null or dependent type.
KnownType describe(clang::QualType type, const clang::ASTContext &context);

/// Of the casts right around an expression, the outermost that makes it a pointer to a type, or
/// null.
const clang::CastExpr *typingCast(const Surroundings &around);

} // namespace heapwarden::rewrite
