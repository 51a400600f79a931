#include "tool/rewrite/allocation/parsed_sites.h"

#include "tool/rewrite/allocation/types.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

bool mayBePointer(QualType type) {
  return type->isPointerType() || type->isArrayType() || type->isDependentType();
}

Form formOf(const CXXNewExpr &expression) {
  if (expression.getNumPlacementArgs() == 1 &&
      mayBePointer(expression.getPlacementArg(0)->getType()))
    return __heapwarden_form_placement_new;
  return expression.isArray() ? __heapwarden_form_new_array : __heapwarden_form_new;
}

/// Whether an instantiation can make the type an array.
bool mayBecomeArray(QualType type) {
  if (!type->isDependentType() || type->isPointerType() || type->getContainedDeducedType() ||
      type->getAsCXXRecordDecl())
    return false;
  const auto *specialization = type.getCanonicalType()->getAs<TemplateSpecializationType>();
  return !specialization ||
         !isa_and_nonnull<ClassTemplateDecl>(specialization->getTemplateName().getAsTemplateDecl());
}

/// Whether a declaration with the name of a malloc-family function also has its shape.
bool hasLibcSignature(const FunctionDecl &declared, const MallocFunction &function) {
  if (!declared.hasPrototype())
    return function.form == __heapwarden_form_free || declared.getReturnType()->isPointerType();
  if (declared.getNumParams() != function.parameters)
    return false;
  const QualType result = declared.getReturnType();
  switch (function.form) {
  case __heapwarden_form_free:
    return declared.getParamDecl(0)->getType()->isVoidPointerType();
  case __heapwarden_form_posix_memalign:
    return result->isIntegerType();
  case __heapwarden_form_strdup:
  case __heapwarden_form_strndup:
    return result->isPointerType() && result->getPointeeType()->isCharType();
  default:
    return result->isVoidPointerType();
  }
}

} // namespace

void AllocationFinder::visit(const Decl &declaration) {
  dismiss(declaration.getLocation());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&declaration))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      dismiss(initializer->getSourceLocation());
}

void AllocationFinder::visit(const Stmt &statement, const Surroundings &around) {
  if (const auto *creation = dyn_cast<CXXNewExpr>(&statement))
    visitNew(*creation);
  else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&statement))
    visitDelete(*deletion);
  else if (const auto *call = dyn_cast<CallExpr>(&statement))
    visitCall(*call, around);

  if (const auto *reference = dyn_cast<DeclRefExpr>(&statement)) {
    if (!isa<FunctionDecl>(reference->getDecl()))
      dismiss(reference->getLocation());
  } else if (isa<MemberExpr, UnresolvedMemberExpr, CXXDependentScopeMemberExpr,
                 DependentScopeDeclRefExpr, CXXConstructExpr, CXXFunctionalCastExpr,
                 CXXUnresolvedConstructExpr>(statement)) {
    const auto &expression = llvm::cast<Expr>(statement);
    dismiss(expression.getExprLoc());
    if (isa<DependentScopeDeclRefExpr>(expression))
      dismiss(expression.getEndLoc());
  }
}

void AllocationFinder::dismiss(SourceLocation name) {
  Candidate *candidate = candidates.openAt(locator.at(name));
  if (candidate && !candidate->isExpression() && candidate->needsParse())
    candidate->state = Candidate::NoSite;
}

Candidate *AllocationFinder::keywordSite(std::optional<TokenRange> range) {
  if (!range)
    return nullptr;
  Candidate *site = candidates.openAt(range->first + unit.tokens.is(range->first, tok::coloncolon));
  // System headers are always read from their tokens, so that every file rewrites them alike.
  return site && site->isExpression() && !site->isSystem ? site : nullptr;
}

void AllocationFinder::visitNew(const CXXNewExpr &expression) {
  const auto range = locator.range(&expression);
  Candidate *site = keywordSite(range);
  if (!range || !site || expression.containsErrors())
    return;
  const Form form = formOf(expression);
  const QualType type = expression.getAllocatedType();
  if (isBarredFromTemplates(type))
    return hookNewOfType(unit, *site, *range, form, describe(type, context));
  if (form == __heapwarden_form_placement_new && !expression.isArray())
    return hookPlacement(unit, *site, *range);
  std::optional<TokenRange> possibleArray;
  if (form == __heapwarden_form_new && mayBecomeArray(type))
    possibleArray =
        locator.range(expression.getAllocatedTypeSourceInfo()->getTypeLoc().getSourceRange());
  const CXXRecordDecl *record = type->isDependentType() ? nullptr : type->getAsCXXRecordDecl();
  const bool hasNoBase =
      record && record->hasDefinition() && !record->isInvalidDecl() && record->getNumBases() == 0;
  hookNew(unit, *site, *range, form, possibleArray,
          hasNoBase ? unsigned{__heapwarden_has_no_base} : 0);
}

void AllocationFinder::visitDelete(const CXXDeleteExpr &expression) {
  const auto range = locator.range(&expression);
  Candidate *site = keywordSite(range);
  if (!range || !site || expression.containsErrors())
    return;
  const bool isArray = expression.isArrayFormAsWritten();
  const Form form = isArray ? __heapwarden_form_delete_array : __heapwarden_form_delete;
  const TokenRange operand{site->token + (isArray ? 3 : 1), range->last};
  const QualType written = expression.getArgument()->IgnoreUnlessSpelledInSource()->getType();
  if (isBarredFromTemplates(written))
    hookDeleteOfType(unit, *site, operand, form, describe(expression.getDestroyedType(), context));
  else
    hookDelete(unit, *site, operand, form);
}

void AllocationFinder::visitCall(const CallExpr &call, const Surroundings &around) {
  Candidate *site = candidates.openAt(locator.at(calleeName(call)));
  const auto range = locator.range(&call);
  if (!site || !range)
    return;
  if (site->kind == Candidate::MallocFamily)
    visitMallocCall(call, *site, *range, around);
  else if (site->kind == Candidate::ConstructAt && callsStandardFunction(call))
    hookPlacement(unit, *site, *range);
  else if (site->kind == Candidate::ConstructAt)
    site->state = Candidate::NoSite;
}

void AllocationFinder::visitMallocCall(const CallExpr &call, Candidate &site, TokenRange range,
                                       const Surroundings &around) {
  const MallocFunction &function = *findMallocFunction(unit.tokens.spelling(site.token));
  const FunctionDecl *callee = callees.libcFunction(call);
  if (!callee && call.containsErrors())
    return;
  if (!callee || !hasLibcSignature(*callee, function) || call.getNumArgs() != function.parameters) {
    site.state = Candidate::NoSite;
    return;
  }

  QualType pointer;
  const CastExpr *cast = typingCast(around);
  if (function.form == __heapwarden_form_posix_memalign) {
    const QualType slot = call.getArg(0)->IgnoreParenCasts()->getType();
    pointer = slot->isPointerType() ? slot->getPointeeType() : QualType();
  } else if (function.form == __heapwarden_form_free) {
    pointer = QualType();
  } else if (cast && cast->getType()->isDependentType()) {
    if (const auto castRange = locator.range(cast); castRange && isa<ExplicitCastExpr>(cast))
      return hookNew(unit, site, *castRange, function.form);
  } else {
    pointer = cast ? cast->getType() : callee->getReturnType();
  }
  const bool isTyped = !pointer.isNull() && pointer->isPointerType() &&
                       !pointer->isVoidPointerType() && !pointer->isDependentType();
  const KnownType type = isTyped ? describe(pointer->getPointeeType(), context) : KnownType();
  const auto *parent = around.parents.empty() ? nullptr : dyn_cast<Expr>(around.parents.back());
  site.mayLackType = type.isInvalid || (!isTyped && function.takesTypeFromUse() && parent &&
                                        parent->containsErrors());
  hookMallocCall(unit, site, range, type);
}

bool AllocationFinder::isBarredFromTemplates(QualType type) const {
  return type->isVariablyModifiedType() ||
         (!unit.dialect.hasConstexpr() && type->hasUnnamedOrLocalType());
}

} // namespace heapwarden::rewrite
