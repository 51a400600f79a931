#include "tool/rewrite/loops.h"

#include "tool/rewrite/pointer_facts.h"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace heapwarden {
namespace {

/// More windows than this cost more in stack and set-up than they save.
constexpr size_t mostWindows = 48;
constexpr size_t mostWatchfulWindows = 16;
constexpr unsigned deepestCallee = 4;

/// Whether a jump from outside could pass over the windows' declaration.
bool hasEntryByJump(const Stmt &loop) {
  long labelsWithoutSwitch = 0;
  const bool hasLabel = containsNode(loop, [&](const Stmt &node) {
    labelsWithoutSwitch += isa<SwitchCase>(node);
    if (const auto *choice = dyn_cast<SwitchStmt>(&node))
      for (const SwitchCase *label = choice->getSwitchCaseList(); label;
           label = label->getNextSwitchCase())
        --labelsWithoutSwitch;
    return isa<LabelStmt>(node);
  });
  return hasLabel || labelsWithoutSwitch != 0;
}

/// For a function whose body is not at hand.
bool isHarmlessLibraryFunction(const FunctionDecl &callee) {
  if (callee.isTrivial() || callee.hasAttr<ConstAttr>() || callee.hasAttr<PureAttr>() ||
      callee.isNoReturn())
    return true;
  const StringRef name = callee.getIdentifier() ? callee.getName() : "";
  if (callee.getBuiltinID() != 0)
    return !findMallocFunction(name) && !name.contains("delete");
  const DeclContext *scope = callee.getDeclContext()->getEnclosingNamespaceContext();
  const auto *space = dyn_cast<NamespaceDecl>(scope);
  if (!scope->isStdNamespace() && !(space && space->getName() == "__gnu_cxx"))
    return false;
  return llvm::is_contained({"min", "max", "abs", "sqrt", "begin", "end"}, name) ||
         llvm::is_contained({OO_Star, OO_Arrow, OO_PlusPlus, OO_MinusMinus, OO_EqualEqual,
                             OO_ExclaimEqual, OO_Less, OO_Minus},
                            callee.getOverloadedOperator());
}

const Decl *changedVariable(const Stmt &node) {
  const Expr *target = nullptr;
  if (const auto *binary = dyn_cast<BinaryOperator>(&node); binary && binary->isAssignmentOp())
    target = binary->getLHS();
  else if (const auto *unary = dyn_cast<UnaryOperator>(&node);
           unary && (unary->isIncrementDecrementOp() || unary->getOpcode() == UO_AddrOf))
    target = unary->getSubExpr();
  const auto *variable = target ? dyn_cast<DeclRefExpr>(target->IgnoreParens()) : nullptr;
  return variable ? variable->getDecl() : nullptr;
}

/// Windows would multiply the stack that a deep recursion takes.
bool recurses(const Stmt &loop, const FunctionDecl &function) {
  return containsNode(loop, [&](const Stmt &node) {
    const auto *call = dyn_cast<CallExpr>(&node);
    return call && declaresSameEntity(call->getDirectCallee(), &function);
  });
}

} // namespace

bool Loops::callMayRelease(const CallExpr &call, unsigned depth) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee) // An operator in a template is most likely arithmetic.
    return !isa<CXXOperatorCallExpr>(call);
  if (const auto *method = dyn_cast<CXXMethodDecl>(callee); method && method->isVirtual())
    return true;
  if (isStandardAccessor(call) || isHarmlessLibraryFunction(*callee))
    return false;
  if (auto known = releasingFunctions.find(callee); known != releasingFunctions.end())
    return known->second;
  // A recursive call finds this provisional answer.
  releasingFunctions[callee] = true;
  const Stmt *body = callee->getBody();
  const bool releases = !body || depth == deepestCallee || mayRelease(*body, depth + 1);
  return releasingFunctions[callee] = releases;
}

bool Loops::mayRelease(const Stmt &statement, unsigned depth) {
  return containsNode(statement, [&](const Stmt &node) {
    if (const auto *call = dyn_cast<CallExpr>(&node))
      return callMayRelease(*call, depth);
    if (const auto *construction = dyn_cast<CXXConstructExpr>(&node))
      return !construction->getConstructor()->getParent()->hasTrivialDestructor();
    if (const auto *declarations = dyn_cast<DeclStmt>(&node))
      return llvm::any_of(declarations->decls(), [](const Decl *declared) {
        // The functions of a local class cannot reach the windows.
        return isa<CXXRecordDecl>(declared) || declared->hasAttr<CleanupAttr>();
      });
    return isa<CXXDeleteExpr, CXXBindTemporaryExpr, LambdaExpr, BlockExpr, CoroutineSuspendExpr,
               DependentCoawaitExpr, RecoveryExpr>(node);
  });
}

void Loops::enter(const Stmt &loop, const FunctionDecl &function) {
  auto range = locator.range(&loop);
  if (!unit.dialect.optimizes || !range)
    return;
  leaveLoopsBefore(range->first);
  if (!open.empty() && !open.back().isWatchful)
    return;
  // A pragma such as `unroll` must stay next to its loop.
  if (!unit.tokens.pragmasIn({range->first, range->first}).empty() ||
      unit.tokens.is(range->first - 1, tok::r_square) || hasEntryByJump(loop) ||
      recurses(loop, function))
    return;
  if (!unit.tokens.is(range->last, tok::semi) && unit.tokens.is(range->last + 1, tok::semi))
    ++range->last;
  // After an error, Clang may have lost the end of the loop.
  if (!unit.tokens.is(range->last, tok::semi, tok::r_brace))
    return;

  open.push_back({*range, &function, mayRelease(loop, 0)});
  containsNode(loop, [&changed = open.back().changed](const Stmt &node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(&node))
      changed.insert(declarations->decl_begin(), declarations->decl_end());
    else if (const Decl *variable = changedVariable(node))
      changed.insert(variable);
    return false;
  });
}

bool Loops::Loop::keepsFixed(const Expr &pointer) const {
  const auto *reference = dyn_cast<DeclRefExpr>(&pointer);
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return isa<CXXThisExpr>(pointer) ||
         (variable && variable->hasLocalStorage() && variable->getType()->isPointerType() &&
          !changed.contains(variable));
}

void Loops::addWindow(AccessSite &site, const Expr *anchor, const FunctionDecl &function) {
  leaveLoopsBefore(site.token);
  if (open.empty() || open.back().function != &function || !open.back().range.contains(site.token))
    return;
  Loop &loop = open.back();
  const bool isFixed = anchor && loop.keepsFixed(*anchor);
  // A pointer that is loaded anew mostly leads to another block.
  const bool roams = anchor && site.base.empty() && !isFixed && !isa<UnaryOperator>(anchor);
  if (loop.isWatchful ? roams || loop.windows.size() == mostWatchfulWindows
                      : loop.windows.size() == mostWindows)
    return;
  site.window = loop.windows.emplace_back("__heapwarden_w" + std::to_string(windowCount++));
  site.windowIsWatchful = loop.isWatchful;
  // A callee may change a variable whose address was taken before the loop.
  site.baseIsFixed = isFixed && !loop.isWatchful;
}

void Loops::leaveLoopsBefore(TokenIndex token) {
  for (; !open.empty() && open.back().range.last < token; open.pop_back())
    if (!open.back().windows.empty())
      declareWindows(unit, open.back().range, open.back().windows, open.back().isWatchful);
}

} // namespace heapwarden
