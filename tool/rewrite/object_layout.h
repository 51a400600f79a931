// Which bytes of a pointee an access covers.
#pragma once

#include "tool/rewrite/bounds_hooks.h"

#include "clang/AST/ExprCXX.h"

namespace heapwarden {

/// The access that the use makes of the whole object; nothing if it has no bytes to check.
std::optional<Access> accessTo(const clang::Expr &object, Use use,
                               const clang::ASTContext &context);

/// For `word & 0xffff`, the word and the low bytes on which the result depends. Hash functions read
/// the last word of a key in this way.
std::optional<std::pair<const clang::Expr *, Access>> maskedRead(const clang::Stmt &node,
                                                                 const clang::ASTContext &context);

/// Moves the access from a member to the object that holds it, and `member` past any anonymous
/// structs around it. False if the member is no part of that object.
bool addMemberOffset(const clang::MemberExpr *&member, Access &access,
                     const clang::ASTContext &context);

/// The operand as it is written. The access moves from a base class to the derived one.
const clang::Expr *withoutConversions(const clang::Expr &operand, Access &access,
                                      const clang::ASTContext &context);

/// Whether the call is a conversion or an operator-> that the text does not spell.
bool isImplicitCall(const clang::CallExpr *call);

/// Whether the object lies in a packed struct, so that a plain pointer to it would claim too much.
bool isUnderAligned(const clang::Expr &object);

/// Whether a typedef gives the type an alignment or an aliasing rule of its own.
bool hasAccessAttributes(clang::QualType type);

} // namespace heapwarden
