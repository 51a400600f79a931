#include "tool/rewrite/bounds/pointer_facts.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

bool isOffHeap(const Expr &object) {
  const Expr *stripped = object.IgnoreParens();
  if (const auto *reference = dyn_cast<DeclRefExpr>(stripped))
    // A lambda's copy of a variable, or a coroutine's, is in a block that is large enough.
    return !reference->getDecl()->getType()->isReferenceType() &&
           !isa<BindingDecl>(reference->getDecl());
  if (const auto *member = dyn_cast<MemberExpr>(stripped)) {
    if (member->getMemberDecl()->getType()->isReferenceType())
      return false;
    return isa<VarDecl>(member->getMemberDecl()) ||
           (member->isArrow() ? pointsOffHeap(*member->getBase()) : isOffHeap(*member->getBase()));
  }
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(stripped))
    return pointsOffHeap(subscriptBase(*subscript));
  if (const auto *unary = dyn_cast<UnaryOperator>(stripped))
    return unary->getOpcode() == UO_Deref && pointsOffHeap(*unary->getSubExpr());
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(stripped))
    return cast->isGLValue() && isOffHeap(*cast->getSubExpr());
  return isa<StringLiteral, PredefinedExpr, CompoundLiteralExpr, MaterializeTemporaryExpr>(
      stripped);
}

/// Whether the call is of a standard container's accessor, which neither writes nor releases.
bool isStandardAccessor(const CallExpr &call) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  if (!method || !method->getParent()->isInStdNamespace())
    return false;
  const StringRef owner = method->getParent()->getName();
  if (!llvm::is_contained({"vector", "basic_string", "basic_string_view", "span", "array",
                           "unique_ptr", "shared_ptr", "__shared_ptr", "__shared_ptr_access"},
                          owner))
    return false;
  if (method->getIdentifier())
    return llvm::is_contained({"size", "length", "empty", "data", "c_str", "get", "front", "back"},
                              method->getName());
  return llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow}, method->getOverloadedOperator());
}

/// Unevaluated operands do not count.
bool containsNode(const Stmt &root, llvm::function_ref<bool(const Stmt &)> predicate) {
  for (SmallVector<const Stmt *> pending{&root}; !pending.empty();) {
    const Stmt *next = pending.pop_back_val();
    if (!next || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(next))
      continue;
    if (predicate(*next))
      return true;
    llvm::append_range(pending, next->children());
  }
  return false;
}

} // namespace

const Expr &subscriptBase(const ArraySubscriptExpr &subscript) {
  const QualType left = subscript.getLHS()->getType();
  return *(!left.isNull() && left->isIntegerType() ? subscript.getRHS() : subscript.getLHS());
}

bool pointsOffHeap(const Expr &pointer) {
  const Expr *stripped = pointer.IgnoreParens();
  if (stripped->getType()->isArrayType())
    return isOffHeap(*stripped);
  if (const auto *cast = dyn_cast<CastExpr>(stripped)) {
    if (cast->getCastKind() == CK_NullToPointer)
      return true;
    const QualType from = cast->getSubExpr()->getType();
    return (from->isPointerType() || from->isArrayType()) && pointsOffHeap(*cast->getSubExpr());
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(stripped))
    return unary->getOpcode() == UO_AddrOf && isOffHeap(*unary->getSubExpr());
  if (const auto *choice = dyn_cast<ConditionalOperator>(stripped))
    return pointsOffHeap(*choice->getTrueExpr()) && pointsOffHeap(*choice->getFalseExpr());
  const auto *sum = dyn_cast<BinaryOperator>(stripped);
  return sum && sum->isAdditiveOp() && sum->getLHS()->getType()->isPointerType() &&
         pointsOffHeap(*sum->getLHS());
}

bool ownsArray(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace() && record->getName() == "unique_ptr" &&
         llvm::any_of(record->methods(), [](const CXXMethodDecl *method) {
           return method->getIdentifier() && method->getName() == "get" &&
                  method->getReturnType()->isPointerType();
         });
}

bool isRepeatable(const Expr &expression) {
  return !containsNode(expression, [](const Stmt &node) {
    const auto *value = dyn_cast<Expr>(&node);
    if (!value || value->getType().isNull() || value->getType().isVolatileQualified() ||
        value->getType()->isAtomicType())
      return true;
    if (const auto *call = dyn_cast<CallExpr>(value))
      return !isStandardAccessor(*call);
    if (const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(value))
      return member->isArrow() && !member->getBaseType()->isPointerType();
    // In a template, an operator on an unknown type may be anything.
    if (const auto *unary = dyn_cast<UnaryOperator>(value))
      return unary->isIncrementDecrementOp() ||
             unary->getType()->isSpecificBuiltinType(BuiltinType::Dependent);
    if (const auto *binary = dyn_cast<BinaryOperator>(value))
      return binary->isAssignmentOp() ||
             binary->getType()->isSpecificBuiltinType(BuiltinType::Dependent);
    if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(value))
      return subscript->isTypeDependent() &&
             !subscriptBase(*subscript).getType()->isPointerType() &&
             !subscriptBase(*subscript).getType()->isArrayType();
    return !isa<DeclRefExpr, MemberExpr, CXXThisExpr, ParenExpr, CastExpr, ConditionalOperator,
                IntegerLiteral, CharacterLiteral, FloatingLiteral, StringLiteral,
                CXXBoolLiteralExpr, ConstantExpr>(value);
  });
}

bool isStableBase(const Expr &base, const Expr &index) {
  const auto *variable = dyn_cast<DeclRefExpr>(&base);
  const auto *local = variable ? dyn_cast<VarDecl>(variable->getDecl()) : nullptr;
  const bool isLocalPointer =
      local && local->hasLocalStorage() && local->getType()->isPointerType();
  return !containsNode(index, [&](const Stmt &node) {
    if (const auto *call = dyn_cast<CallExpr>(&node))
      return !isLocalPointer && !isStandardAccessor(*call);
    if (const auto *binary = dyn_cast<BinaryOperator>(&node))
      return binary->isAssignmentOp();
    // `p[i++]` leaves its base alone, and `rows[i][i++]` is undefined in C.
    const auto *unary = dyn_cast<UnaryOperator>(&node);
    return isa<StmtExpr, CoroutineSuspendExpr>(node) ||
           (unary && unary->isIncrementDecrementOp() && !unary->getType()->isIntegerType());
  });
}

} // namespace heapwarden::rewrite
