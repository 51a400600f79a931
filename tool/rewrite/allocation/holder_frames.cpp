#include "tool/rewrite/allocation/holder_frames.h"

#include "tool/rewrite/allocation/candidates.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

bool allocates(const Expr *value) {
  const Expr *bare = value ? value->IgnoreParenCasts() : nullptr;
  if (const auto *creation = dyn_cast_or_null<CXXNewExpr>(bare))
    return creation->getNumPlacementArgs() != 1 ||
           creation->getPlacementArg(0)->getType()->isRecordType();
  const auto *call = dyn_cast_or_null<CallExpr>(bare);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && findMallocFunction(callee->getName());
}

bool isLocalVariable(const Decl *declaration) {
  const auto *variable = dyn_cast_or_null<VarDecl>(declaration);
  return variable && variable->hasLocalStorage();
}

bool holdsAllocation(const Stmt &statement) {
  if (const auto *declarations = dyn_cast<DeclStmt>(&statement))
    return llvm::any_of(declarations->decls(), [](const Decl *declared) {
      return isLocalVariable(declared) && allocates(cast<VarDecl>(declared)->getInit());
    });
  const auto *assignment = dyn_cast<BinaryOperator>(&statement);
  return assignment && assignment->getOpcode() == BO_Assign && allocates(assignment->getRHS()) &&
         isLocalVariable(assignment->getLHS()->getReferencedDeclOfCallee());
}

/// Clang allows few attributes on a function that has a version for each processor.
bool mayHaveVersions(const FunctionDecl &function) {
  return llvm::any_of(
      function.attrs(),
      llvm::IsaPred<TargetAttr, TargetClonesAttr, TargetVersionAttr, CPUSpecificAttr>);
}

/// A function that may return the block leaves it to its caller anyway.
bool canStayOutOfLine(const FunctionDecl &function) {
  const QualType result = function.getReturnType();
  if (isLambdaCallOperator(&function) || function.isMain() || function.isConstexpr() ||
      !(result->isVoidType() || result->isArithmeticType() || result->isEnumeralType()))
    return false;
  return llvm::none_of(function.redecls(), [](const FunctionDecl *declaration) {
    return declaration->isInlineSpecified() || declaration->hasAttr<AlwaysInlineAttr>() ||
           declaration->hasAttr<NoInlineAttr>() || mayHaveVersions(*declaration);
  });
}

} // namespace

void HolderFinder::visit(const Stmt &statement, const Surroundings &around) {
  const FunctionDecl *function = around.function;
  if (!function || !holdsAllocation(statement) || !seen.insert(function).second ||
      !canStayOutOfLine(*function))
    return;
  TokenIndex start = locator.at(function->getInnerLocStart());
  while (unit.tokens.is(start, tok::l_square) || unit.tokens.isWord(start, {"__extension__"}))
    start = unit.tokens.skip(start);
  if (start != 0 && !unit.tokens.isSystem(start))
    unit.edits.wrap({start, start}, Layer::Statement, "__attribute__((__noinline__)) ", "");
}

} // namespace heapwarden::rewrite
