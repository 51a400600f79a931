// Decides where --bounds caches a block's bounds in a window, which is a variable around a loop.
//
// A window that has gone stale can hide a fault, but cannot invent one, since an access outside its
// window is always looked up afresh. In a loop that may release memory, it is a watchful window,
// which also compares the block's record with what that was.
#pragma once

#include "tool/rewrite/ast_walk.h"
#include "tool/rewrite/bounds_hooks.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace heapwarden {

class Loops {
public:
  Loops(Unit &unit, const Locator &locator) : unit(unit), locator(locator) {}

  /// Takes loops and sites in the order of the text.
  void enter(const clang::Stmt &loop, const clang::FunctionDecl &function);
  /// Gives the site a window of its own where that pays. `anchor` is its base, or else the pointer
  /// that it dereferences, or null.
  void addWindow(AccessSite &site, const clang::Expr *anchor, const clang::FunctionDecl &function);
  void finish() { leaveLoopsBefore(unit.tokens.end()); }

private:
  struct Loop {
    TokenRange range;
    const clang::FunctionDecl *function;
    bool isWatchful;
    std::vector<std::string> windows = {};
    /// The variables that it declares, assigns or takes the address of.
    llvm::SmallPtrSet<const clang::Decl *, 8> changed = {};

    bool keepsFixed(const clang::Expr &pointer) const;
  };

  bool mayRelease(const clang::Stmt &statement, unsigned depth);
  bool callMayRelease(const clang::CallExpr &call, unsigned depth);
  void leaveLoopsBefore(TokenIndex token);

  Unit &unit;
  const Locator &locator;
  /// Outermost first. A loop that releases nothing also holds the windows of the loops within it.
  std::vector<Loop> open;
  unsigned windowCount = 0;
  llvm::DenseMap<const clang::FunctionDecl *, bool> releasingFunctions;
};

} // namespace heapwarden
