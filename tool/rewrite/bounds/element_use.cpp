#include "tool/rewrite/bounds/element_use.h"

#include "tool/rewrite/bounds/pointer_facts.h"

#include <heapwarden/access_abi.h>

using namespace clang;

namespace heapwarden::rewrite {
namespace {

constexpr int read = 0;
constexpr int write = __heapwarden_use_write;
constexpr int part = __heapwarden_use_part;
constexpr int bind = __heapwarden_use_bind;

/// Whether the parent stands for the same object as its operand, or for a base class of it.
bool passesOn(const Stmt &parent, const Stmt &operand) {
  if (const auto *cast = dyn_cast<CastExpr>(&parent))
    return cast->isGLValue();
  if (const auto *choice = dyn_cast<ConditionalOperator>(&parent))
    return (choice->isGLValue() || choice->isTypeDependent()) && choice->getCond() != &operand;
  return isa<ParenExpr, FullExpr>(parent);
}

/// Whether the parent stands for a member of its operand, or for an element of that array.
bool selectsPart(const Stmt &parent, const Stmt &operand) {
  if (const auto *member = dyn_cast<MemberExpr>(&parent))
    return isa<FieldDecl>(member->getMemberDecl()) &&
           !member->getMemberDecl()->getType()->isReferenceType();
  if (const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(&parent))
    return !member->isArrow();
  if (const auto *cast = dyn_cast<CastExpr>(&parent))
    return cast->getCastKind() == CK_ArrayToPointerDecay;
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(&parent);
  return subscript && &subscriptBase(*subscript) == &operand;
}

/// In a template no conversion says whether an operand is read, so its operator must.
std::optional<int> useByOperator(OverloadedOperatorKind kind, bool isUnary, bool isFirst) {
  if (kind == OO_Amp && isUnary)
    return std::nullopt;
  if (CXXOperatorCallExpr::isAssignmentOp(kind) || kind == OO_PlusPlus || kind == OO_MinusMinus)
    return isFirst ? write : read;
  // The operands of + and - may turn out to be arrays.
  return llvm::is_contained({OO_Plus, OO_Minus, OO_Comma, OO_Call, OO_None}, kind) ? bind : read;
}

std::optional<int> useBy(const Stmt &parent, const Stmt &object) {
  if (const auto *cast = dyn_cast<CastExpr>(&parent)) {
    if (cast->getCastKind() == CK_ToVoid)
      return std::nullopt;
    return cast->getCastKind() == CK_LValueToRValue || cast->getType()->isArithmeticType() ? read
                                                                                           : bind;
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(&parent))
    return useByOperator(UnaryOperator::getOverloadedOperator(unary->getOpcode()), true, true);
  if (const auto *binary = dyn_cast<BinaryOperator>(&parent))
    return binary->isPtrMemOp()
               ? bind
               : useByOperator(BinaryOperator::getOverloadedOperator(binary->getOpcode()), false,
                               binary->getLHS() == &object);
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(&parent))
    return useByOperator(call->getOperator(), call->getNumArgs() == 1, call->getArg(0) == &object);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&parent))
    return construction->getConstructor()->isCopyOrMoveConstructor() ? read : bind;
  if (const auto *member = dyn_cast<MemberExpr>(&parent)) {
    const auto *declared = dyn_cast<NamedDecl>(member->getMemberDecl());
    return declared->isCXXInstanceMember() ? std::optional(read | part) : std::nullopt;
  }
  return bind;
}

} // namespace

std::optional<int> useOf(const Expr &element, ArrayRef<const Stmt *> parents) {
  const Stmt *object = &element;
  int flags = 0;
  for (const Stmt *parent : llvm::reverse(parents)) {
    // An array that has become a pointer is accessed only if it is indexed at once.
    const auto *cast = dyn_cast<CastExpr>(object);
    if (cast && cast->getCastKind() == CK_ArrayToPointerDecay && !isa<ArraySubscriptExpr>(parent))
      return std::nullopt;
    if (selectsPart(*parent, *object)) {
      flags = part;
    } else if (!passesOn(*parent, *object)) {
      const std::optional<int> use = useBy(*parent, *object);
      return use ? std::optional(*use | flags) : use;
    }
    object = parent;
  }
  return bind | flags;
}

} // namespace heapwarden::rewrite
