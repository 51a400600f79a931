// What the program does with an element that it has selected.
#pragma once

#include "tool/rewrite/parse/walk.h"

namespace heapwarden::rewrite {

/// The flags of __heapwarden_use. Nothing if the program only forms an address.
std::optional<int> useOf(const clang::Expr &element, llvm::ArrayRef<const clang::Stmt *> parents);

} // namespace heapwarden::rewrite
