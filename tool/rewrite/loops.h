// Finds the loops in which --bounds may cache a block's bounds: those that release no memory.
//
// A window that has gone stale can hide a fault, but cannot invent one, since an access outside its
// window is always looked up afresh.
#pragma once

#include "tool/rewrite/ast_walk.h"
#include "tool/rewrite/bounds_hooks.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace heapwarden {

class Loops {
public:
  Loops(Unit &unit, const Locator &locator) : unit(unit), locator(locator) {}

  /// Takes loops in the order of the text. The outermost one that qualifies holds the windows.
  void enter(const clang::Stmt &loop);
  /// Gives the site a window of its own if it is in such a loop. `base` may be null.
  void addWindow(AccessSite &site, const clang::Expr *base);
  void finish();

private:
  bool mayRelease(const clang::Stmt &statement, unsigned depth);
  bool callMayRelease(const clang::CallExpr &call, unsigned depth);
  bool isFixed(const clang::Expr &base) const;

  Unit &unit;
  const Locator &locator;
  std::optional<TokenRange> current;
  std::vector<std::string> windows;
  /// The variables that the current loop declares, assigns or takes the address of.
  llvm::SmallPtrSet<const clang::Decl *, 16> changed;
  llvm::DenseMap<const clang::FunctionDecl *, bool> releasingFunctions;
};

} // namespace heapwarden
