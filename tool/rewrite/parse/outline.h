// The declarations of a text, told apart by their tokens alone.
//
// The outline is a good guess and no more. It only decides what Clang need not parse at first.
#pragma once

#include "tool/rewrite/text/tokens.h"

#include "llvm/ADT/SmallVector.h"

namespace heapwarden::rewrite {

struct Declaration {
  enum Kind : unsigned char {
    /// It matters only to code that mentions one of its names.
    Named,
    /// A free operator, which matters wherever its subject does.
    Operator,
    /// It matters wherever its scope does, as a field or a using-directive does.
    Structural,
    /// Nothing depends on it, as on a static assertion or a member's definition outside its class.
    Leaf,
  };

  TokenRange range;
  Kind kind = Named;
  bool isClass = false;
  llvm::SmallVector<TokenIndex, 1> names = {};
  /// The parameters of an operator or a function template, or the arguments of a specialization.
  /// It is of no use until all the classes in there are.
  TokenRange subject = {1, 0};
  /// Where a function's initializers or body start, or 0 if there is none or other code can
  /// depend on what is in it.
  TokenIndex opaqueBody = 0;
  std::vector<Declaration> members = {};
};

/// The declarations at namespace scope. The braces of the namespaces belong to none of them.
std::vector<Declaration> outline(const Tokens &tokens);

} // namespace heapwarden::rewrite
