#include "tool/rewrite/allocation/types.h"

#include "llvm/Config/llvm-config.h"

using namespace clang;

namespace heapwarden::rewrite {

KnownType describe(QualType type, const ASTContext &context) {
  if (type.isNull() || type->isDependentType())
    return {};
  type = context.getBaseElementType(type).getUnqualifiedType();
  while (isa<TypeOfExprType, TypeOfType, DecltypeType, AutoType, ParenType>(type) &&
         type.getSingleStepDesugaredType(context) != type)
    type = type.getSingleStepDesugaredType(context).getUnqualifiedType();
  PrintingPolicy policy = context.getPrintingPolicy();
#if LLVM_VERSION_MAJOR >= 23
  policy.AnonymousTagNameStyle = llvm::to_underlying(PrintingPolicy::AnonymousTagMode::Plain);
#else
  policy.AnonymousTagLocations = false;
#endif
  KnownType known{type.getAsString(policy)};

  const RecordDecl *record = type->getAsRecordDecl();
  // Clang takes a typedef that it rejects for one of int.
  const auto *alias = type->getAs<TypedefType>();
  known.isInvalid =
      (record && record->isInvalidDecl()) || (alias && alias->getDecl()->isInvalidDecl());
  if (known.isInvalid || type->isIncompleteType() || !type->isObjectType())
    return known;
  known.traits = context.getTypeSizeInChars(type).getQuantity() << __heapwarden_size_shift;
  if (record)
    known.traits |= __heapwarden_is_class;
  if (const auto *cxx = dyn_cast_or_null<CXXRecordDecl>(record);
      cxx && !cxx->hasTrivialDestructor()) {
    known.traits |= __heapwarden_has_destructor;
    if (cxx->getDestructor() && cxx->getDestructor()->isVirtual())
      known.traits |= __heapwarden_has_virtual_destructor;
  }
  return known;
}

const CastExpr *typingCast(const Surroundings &around) {
  const CastExpr *outermost = nullptr;
  for (const Stmt *parent : llvm::reverse(around.parents)) {
    const auto *cast = dyn_cast<CastExpr>(parent);
    if (!cast && !isa<ParenExpr, FullExpr>(parent))
      break;
    if (cast && cast->getType()->isPointerType() && !cast->getType()->isVoidPointerType())
      outermost = cast;
  }
  return outermost;
}

} // namespace heapwarden::rewrite
