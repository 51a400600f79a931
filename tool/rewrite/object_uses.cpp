#include "tool/rewrite/object_uses.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/Stmt.h"

using namespace clang;

namespace heapwarden {
namespace {

bool isLibraryMember(const FunctionDecl &function) {
  return function.getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace();
}

/// Whether a function surely looks at the objects that it takes by reference.
bool readsArguments(const FunctionDecl &callee) {
  if (!isLibraryMember(callee))
    return false;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee))
    return constructor->isCopyOrMoveConstructor();
  if (callee.getIdentifier())
    return llvm::is_contained({"swap", "min", "max", "push_back", "push_front", "push"},
                              callee.getName());
  return callee.isOverloadedOperator() && callee.getOverloadedOperator() != OO_Call;
}

void useArguments(ArrayRef<const Expr *> arguments, const FunctionDecl *callee, UseVisitor visit) {
  Use use = callee && readsArguments(*callee) ? Use::Touch : Use::Bind;
  if (callee && callee->isTrivial())
    use = Use::Read;
  for (const Expr *argument : arguments)
    visit(*argument, use);
}

/// A member function of the user's own is checked from within, where it uses `this`.
bool readsItsObject(const CXXMethodDecl *method) {
  return method && (method->isVirtual() || isLibraryMember(*method));
}

bool changesOperand(OverloadedOperatorKind kind) {
  return CXXOperatorCallExpr::isAssignmentOp(kind) || kind == OO_PlusPlus || kind == OO_MinusMinus;
}

/// In a template no conversion says whether an operand is read, so its operator must.
void useOperands(OverloadedOperatorKind kind, ArrayRef<const Expr *> operands, UseVisitor visit) {
  if ((kind == OO_Amp && operands.size() == 1) || kind == OO_Comma || kind == OO_None)
    return;
  visit(*operands.front(), changesOperand(kind) ? Use::Write : Use::Read);
  for (const Expr *operand : operands.drop_front())
    visit(*operand, kind == OO_Call ? Use::Bind : Use::Read);
}

void useCall(const CallExpr &call, UseVisitor visit) {
  ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const FunctionDecl *callee = call.getDirectCallee();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(&call);
  if (overloaded && !callee)
    return useOperands(overloaded->getOperator(), arguments, visit);
  if (overloaded && method) {
    if (method->isTrivial())
      visit(*arguments.front(), Use::Write);
    else
      visit(*arguments.front(), readsItsObject(method) ? Use::Touch : Use::Bind);
    arguments = arguments.drop_front();
  } else if (isa<CXXMemberCallExpr>(call) && readsItsObject(method)) {
    visit(*call.getCallee(), Use::Touch);
  }
  useArguments(arguments, callee, visit);
}

/// Whether initialising this type from the value makes a copy in every instantiation.
bool copies(QualType target, const Expr &value) {
  if (target->isReferenceType() || !value.isTypeDependent())
    return !target->isReferenceType() && !target->isDependentType() && target->isScalarType();
  if (const AutoType *deduced = target->getContainedAutoType())
    return !deduced->isDecltypeAuto();
  return target->isScalarType() || target.getCanonicalType().getUnqualifiedType() ==
                                       value.getType().getCanonicalType().getUnqualifiedType();
}

void useInitializer(QualType target, const Expr *value, UseVisitor visit) {
  // In a template, `T x(a)` has a list without a type for its initializer.
  if (const auto *list = dyn_cast_or_null<ParenListExpr>(value))
    value = list->getNumExprs() == 1 ? list->getExpr(0) : nullptr;
  if (value)
    visit(*value, copies(target, *value) ? Use::Read : Use::Bind);
}

const Expr *conditionOf(const Stmt &node) {
  if (const auto *choice = dyn_cast<IfStmt>(&node))
    return choice->getCond();
  if (const auto *loop = dyn_cast<WhileStmt>(&node))
    return loop->getCond();
  if (const auto *loop = dyn_cast<ForStmt>(&node))
    return loop->getCond();
  const auto *choice = dyn_cast<ConditionalOperator>(&node);
  return choice ? choice->getCond() : nullptr;
}

} // namespace

void forEachUse(const Stmt &node, const FunctionDecl &function, UseVisitor visit) {
  if (const auto *cast = dyn_cast<CastExpr>(&node)) {
    if (cast->getCastKind() == CK_LValueToRValue ||
        (cast->getCastKind() == CK_Dependent && cast->isPRValue() &&
         !cast->getType()->isDependentType() && cast->getType()->isArithmeticType()))
      visit(*cast->getSubExpr(), Use::Read);
  } else if (const auto *binary = dyn_cast<BinaryOperator>(&node)) {
    if (binary->isAssignmentOp() || binary->isTypeDependent())
      useOperands(binary->isPtrMemOp() ? OO_None
                                       : BinaryOperator::getOverloadedOperator(binary->getOpcode()),
                  {binary->getLHS(), binary->getRHS()}, visit);
  } else if (const auto *unary = dyn_cast<UnaryOperator>(&node)) {
    if (unary->isIncrementDecrementOp() || (unary->isTypeDependent() && unary->isArithmeticOp()))
      visit(*unary->getSubExpr(), unary->isArithmeticOp() ? Use::Read : Use::Write);
  } else if (const auto *call = dyn_cast<CallExpr>(&node)) {
    useCall(*call, visit);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&node)) {
    useArguments({construction->getArgs(), construction->getNumArgs()},
                 construction->getConstructor(), visit);
  } else if (const auto *result = dyn_cast<ReturnStmt>(&node)) {
    useInitializer(function.getReturnType(), result->getRetValue(), visit);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&node)) {
    for (const Decl *declared : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declared))
        useInitializer(variable->getType(), variable->getInit(), visit);
  } else if (const Expr *condition = conditionOf(node)) {
    visit(*condition, Use::Read);
  }
}

} // namespace heapwarden
