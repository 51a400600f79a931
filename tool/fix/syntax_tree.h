// A user's source file, as Clang parses it.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <memory>
#include <vector>

namespace clang {
class ASTContext;
class ASTUnit;
class Stmt;
} // namespace clang

namespace heapwarden::fix {

/// A report does not say how a file was compiled. The flags come from a compile_commands.json above
/// the module or the file; without one, headers are looked for near the file. Clang recovers from
/// what it then cannot parse, so a statement may be missing from the tree.
class SyntaxTree {
public:
  /// Null if Clang gives up. `module` is a program or library that holds the file's code.
  static std::shared_ptr<const SyntaxTree> of(llvm::StringRef path, llvm::StringRef module);

  explicit SyntaxTree(std::unique_ptr<clang::ASTUnit> unit);
  ~SyntaxTree();

  clang::ASTContext &context() const;
  /// The statements and expressions of the file itself, each before its parts.
  const std::vector<const clang::Stmt *> &nodes() const { return allNodes; }
  /// Those that span `line`; a macro's are on the lines of its use.
  std::vector<const clang::Stmt *> nodesOn(unsigned line) const;
  /// Null for a function's body, or the initializer of a global.
  const clang::Stmt *parentOf(const clang::Stmt &node) const { return parents.lookup(&node); }

private:
  class Indexer;

  std::unique_ptr<clang::ASTUnit> unit;
  std::vector<const clang::Stmt *> allNodes;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> parents;
};

} // namespace heapwarden::fix
