// Keeps a function that holds a fresh block in a local variable from being inlined.
//
// Inlined, its dead variable would stay in a register of its caller. If that frame is still live at
// the leak scan, as it is when exit is called, the stale pointer hides the leak.
#pragma once

#include "tool/rewrite/parse/walk.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace heapwarden::rewrite {

class HolderFinder : public Finder {
public:
  using Finder::Finder;

  using Finder::visit;
  void visit(const clang::Stmt &statement, const Surroundings &around) override;

private:
  llvm::SmallPtrSet<const clang::FunctionDecl *, 16> seen;
};

} // namespace heapwarden::rewrite
