#include "tool/rewrite/object_layout.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace heapwarden {
namespace {

constexpr unsigned bitsPerByte = 8;

bool hasLayout(const RecordDecl *record) {
  return record && record->isCompleteDefinition() && !record->isInvalidDecl() &&
         !record->isDependentType();
}

/// Where the offset is unknown, the holder's first byte still shows that it is a live object.
void narrowToFirstByte(Access &access) { access = {access.use, 0, 1}; }

void addBaseOffset(const CastExpr &cast, Access &access, const ASTContext &context) {
  const QualType from = cast.getSubExpr()->getType();
  const CXXRecordDecl *derived =
      from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
  for (const CXXBaseSpecifier *step : cast.path()) {
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    if (step->isVirtual() || !hasLayout(derived) || !hasLayout(base))
      return narrowToFirstByte(access);
    access.offset += context.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
    derived = base;
  }
}

} // namespace

std::optional<Access> accessTo(const Expr &object, Use use, const ASTContext &context) {
  const QualType type = object.getType();
  if (type.isNull())
    return std::nullopt;
  // The callee of a member call stands for its object.
  if (type->isSpecificPlaceholderType(BuiltinType::BoundMember))
    return Access{use, 0, 1};
  if (type->isArrayType() || type->isFunctionType() || type->isPlaceholderType())
    return std::nullopt;
  if (type->isDependentType())
    return Access{use, 0, std::nullopt};
  if (!object.isLValue() || type->isIncompleteType())
    return std::nullopt;
  if (const RecordDecl *record = type->getAsRecordDecl()) {
    const auto *cxx = dyn_cast<CXXRecordDecl>(record);
    if (!hasLayout(record) || (cxx && cxx->isEmpty()))
      return std::nullopt;
    if (use == Use::Touch || (cxx && !cxx->isTriviallyCopyable()))
      return Access{use, 0, 1};
  }
  // The padding at the end of a base class may belong to nothing.
  const unsigned long size = context.getTypeInfoDataSizeInChars(type).Width.getQuantity();
  return size == 0 ? std::nullopt : std::optional(Access{use, 0, size});
}

std::optional<std::pair<const Expr *, Access>> maskedRead(const Stmt &node,
                                                          const ASTContext &context) {
  const auto *masking = dyn_cast<BinaryOperator>(&node);
  if (!masking || masking->getOpcode() != BO_And || masking->isTypeDependent() ||
      masking->containsErrors())
    return std::nullopt;
  const Expr *word = masking->getLHS()->IgnoreParenImpCasts();
  const auto *mask = dyn_cast<IntegerLiteral>(masking->getRHS()->IgnoreParenImpCasts());
  auto access =
      mask && word->getType()->isIntegerType() ? accessTo(*word, Use::Read, context) : std::nullopt;
  if (!access)
    return std::nullopt;
  access->size =
      std::clamp(llvm::divideCeil(uint64_t{mask->getValue().getActiveBits()}, bitsPerByte),
                 uint64_t{1}, *access->size);
  return std::pair(word, *access);
}

bool addMemberOffset(const MemberExpr *&member, Access &access, const ASTContext &context) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(member->getMemberDecl()))
    return access.use == Use::Touch && !method->isStatic() &&
           method->getParent()->hasDefinition() && !method->getParent()->isEmpty();
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field)
    return false;
  if (field->getType()->isReferenceType())
    access = {access.use == Use::Bind ? Use::Bind : Use::Read, 0, sizeof(void *)};

  if (hasLayout(field->getParent()) && access.size) {
    const uint64_t firstBit = context.getFieldOffset(field);
    access.offset += firstBit / bitsPerByte;
    if (field->isBitField())
      access.size = 1;
  } else {
    narrowToFirstByte(access);
  }

  const auto *holder = dyn_cast<MemberExpr>(member->getBase()->IgnoreImpCasts());
  const auto *holderField = holder ? dyn_cast<FieldDecl>(holder->getMemberDecl()) : nullptr;
  if (!holderField || !holderField->isAnonymousStructOrUnion())
    return true;
  member = holder;
  return addMemberOffset(member, access, context);
}

const Expr *withoutConversions(const Expr &operand, Access &access, const ASTContext &context) {
  const Expr *written = &operand;
  while (const auto *cast = dyn_cast<ImplicitCastExpr>(written)) {
    if (cast->getCastKind() == CK_DerivedToBase || cast->getCastKind() == CK_UncheckedDerivedToBase)
      addBaseOffset(*cast, access, context);
    written = cast->getSubExpr();
  }
  return written;
}

bool isImplicitCall(const CallExpr *call) {
  if (const auto *overloaded = dyn_cast_or_null<CXXOperatorCallExpr>(call))
    return overloaded->getOperator() == OO_Arrow;
  return call && isa_and_nonnull<CXXConversionDecl>(call->getDirectCallee());
}

bool isUnderAligned(const Expr &object) {
  const Expr *part = object.IgnoreParenImpCasts();
  if (part->getType()->isPointerType())
    return false;
  while (true) {
    if (const auto *row = dyn_cast<ArraySubscriptExpr>(part)) {
      part = row->getBase()->IgnoreParenImpCasts();
      if (!part->getType()->isArrayType())
        return false;
      continue;
    }
    const auto *member = dyn_cast<MemberExpr>(part);
    const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
    if (!field)
      return false;
    const RecordDecl *holder = field->getParent();
    if (field->hasAttr<PackedAttr>() || holder->hasAttr<PackedAttr>() ||
        holder->hasAttr<MaxFieldAlignmentAttr>())
      return !object.getType()->getPointeeOrArrayElementType()->isCharType();
    if (member->isArrow())
      return false;
    part = member->getBase()->IgnoreParenImpCasts();
  }
}

bool hasAccessAttributes(QualType type) {
  while (const auto *alias = type->getAs<TypedefType>()) {
    if (alias->getDecl()->hasAttr<AlignedAttr>() || alias->getDecl()->hasAttr<MayAliasAttr>())
      return true;
    type = alias->desugar();
  }
  return false;
}

} // namespace heapwarden
