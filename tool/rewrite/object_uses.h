// Which objects a statement or a declaration reads, writes or binds.
#pragma once

#include "tool/rewrite/bounds_hooks.h"

#include "clang/AST/Expr.h"

namespace heapwarden {

using UseVisitor = llvm::function_ref<void(const clang::Expr &object, Use use)>;

/// Gives the uses that the node itself makes of its operands, not those within the operands.
void forEachUse(const clang::Stmt &node, const clang::FunctionDecl &function, UseVisitor visit);

} // namespace heapwarden
