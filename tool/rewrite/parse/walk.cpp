#include "tool/rewrite/parse/walk.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

class Walker : public RecursiveASTVisitor<Walker> {
public:
  Walker(const Unit &unit, ASTContext &context, ArrayRef<Finder *> finders)
      : unit(unit), locator(unit.tokens, context.getSourceManager()), finders(finders) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): it is how the visitor is extended.
  bool TraverseDecl(Decl *declaration) {
    const auto range = declaration ? locator.range(declaration->getSourceRange()) : std::nullopt;
    if (!declaration || (range && !unit.needsParse(*range)))
      return true;
    const llvm::SaveAndRestore outside(function);
    if (isa<FunctionDecl, CXXRecordDecl>(declaration))
      function = dyn_cast<FunctionDecl>(declaration);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(LambdaExpr *lambda) {
    const llvm::SaveAndRestore<const FunctionDecl *> outside(function, lambda->getCallOperator());
    return RecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  bool TraverseAttr(Attr *) { return true; }

  bool VisitDecl(Decl *declaration) {
    for (Finder *finder : finders)
      finder->visit(*declaration);
    return true;
  }

  // Clang calls these two around each statement.
  bool dataTraverseStmtPre(Stmt *statement) {
    for (Finder *finder : finders)
      finder->visit(*statement, {function, parents});
    parents.push_back(statement);
    return true;
  }

  bool dataTraverseStmtPost(Stmt *) {
    parents.pop_back();
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  const Unit &unit;
  const Locator locator;
  ArrayRef<Finder *> finders;
  const FunctionDecl *function = nullptr;
  SmallVector<const Stmt *> parents;
};

} // namespace

void walk(const Unit &unit, ASTContext &context, ArrayRef<Finder *> finders) {
  Walker(unit, context, finders).TraverseAST(context);
}

} // namespace heapwarden::rewrite
