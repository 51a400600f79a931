#include "tool/rewrite/bounds_sites.h"

#include "tool/rewrite/object_layout.h"
#include "tool/rewrite/object_uses.h"
#include "tool/rewrite/pointer_facts.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace heapwarden {
namespace {

bool isPointerLike(const Expr &expression) {
  return expression.getType()->isPointerType() || expression.getType()->isArrayType();
}

/// The pointer from which an address is formed by arithmetic, subscripts and members.
const Expr &rootPointer(const Expr &pointer) {
  const Expr *root = pointer.IgnoreParenImpCasts();
  for (const Expr *next = root; next && isPointerLike(*next);) {
    root = next;
    const bool isArray = root->getType()->isArrayType();
    const auto *sum = dyn_cast<BinaryOperator>(root);
    const auto *row = dyn_cast<ArraySubscriptExpr>(root);
    const auto *member = dyn_cast<MemberExpr>(root);
    if (sum && sum->isAdditiveOp())
      next = isPointerLike(*sum->getLHS()) ? sum->getLHS() : sum->getRHS();
    else if (row && isArray)
      next = &subscriptBase(*row);
    else if (member && isArray && member->isArrow() && !member->isImplicitAccess() &&
             !isa<CXXOperatorCallExpr>(member->getBase()->IgnoreImpCasts()))
      next = member->getBase();
    else
      break;
    next = next->IgnoreParenImpCasts();
  }
  return *root;
}

/// Whether the base has the same value before and after the address is computed.
bool isStableBase(const Expr &base, const Expr &address) {
  const auto *variable = dyn_cast<DeclRefExpr>(&base);
  const auto *local = variable ? dyn_cast<VarDecl>(variable->getDecl()) : nullptr;
  const bool isLocalPointer =
      local && local->hasLocalStorage() && local->getType()->isPointerType();
  return isRepeatable(base) && !containsNode(address, [&](const Stmt &node) {
           if (const auto *call = dyn_cast<CallExpr>(&node))
             return !isLocalPointer && !isStandardAccessor(*call);
           const auto *binary = dyn_cast<BinaryOperator>(&node);
           const auto *unary = dyn_cast<UnaryOperator>(&node);
           if (binary)
             return binary->isAssignmentOp();
           // `p[i++]` leaves its base alone, and `rows[i][i++]` is undefined.
           return isa<StmtExpr, CoroutineSuspendExpr>(node) ||
                  (unary && unary->isIncrementDecrementOp() && !unary->getType()->isIntegerType());
         });
}

/// The member function that gives a standard container's storage, or nothing.
StringRef storageAccessor(const Expr &container) {
  const CXXRecordDecl *record = container.getType()->getAsCXXRecordDecl();
  if (!record || !record->isInStdNamespace())
    return "";
  for (const CXXMethodDecl *method : record->methods())
    if (method->getIdentifier() && method->getReturnType()->isPointerType() &&
        (method->getName() == "data" || method->getName() == "get"))
      return method->getName() == "data" ? ".data()" : ".get()";
  return "";
}

bool isDependentContainer(QualType type) {
  const auto *specialization = type.getCanonicalType()->getAs<TemplateSpecializationType>();
  const TemplateDecl *pattern =
      specialization ? specialization->getTemplateName().getAsTemplateDecl() : nullptr;
  return pattern && pattern->isInStdNamespace() &&
         llvm::is_contained({"vector", "basic_string", "span"}, pattern->getName());
}

/// A variable that is used for its value alone need not be captured, or even defined.
bool hasAddress(const VarDecl &variable, const ASTContext &context) {
  return isa<ParmVarDecl>(variable) || (variable.hasLocalStorage() && !variable.isConstexpr() &&
                                        (variable.getType()->isDependentType() ||
                                         !variable.isUsableInConstantExpressions(context)));
}

} // namespace

BoundsFinder::Scope BoundsFinder::scopeOf(const FunctionDecl &function) {
  auto [entry, isNew] = scopes.try_emplace(&function);
  const Stmt *body = function.getBody();
  const auto range = body && isNew ? locator.range(body) : std::nullopt;
  if (!range)
    return entry->second;
  entry->second.optsOut =
      llvm::any_of(function.specific_attrs<NoSanitizeAttr>(), [](const NoSanitizeAttr *attribute) {
        return llvm::is_contained(attribute->sanitizers(), "address");
      });
  entry->second.hasParallelPragmas =
      llvm::any_of(unit.tokens.pragmasIn(*range),
                   [](StringRef text) { return text.contains(" omp ") || text.contains(" acc "); });
  entry->second.namesMemberTemplates =
      function.isDependentContext() && containsNode(*body, [](const Stmt &node) {
        if (const auto *member = dyn_cast<MemberExpr>(&node))
          return member->hasExplicitTemplateArgs() && !member->hasTemplateKeyword();
        const auto *overloads = dyn_cast<UnresolvedMemberExpr>(&node);
        return overloads && overloads->hasExplicitTemplateArgs() &&
               !overloads->hasTemplateKeyword();
      });
  return entry->second;
}

void BoundsFinder::visit(const Stmt &statement, const FunctionDecl *function) {
  if (!function || function->isConsteval())
    return;
  current = function;
  scope = scopeOf(*function);
  if (scope.optsOut)
    return;
  if (scope.hasParallelPragmas) {
    const auto range = locator.range(&statement);
    if (range && llvm::any_of(unit.tokens.pragmasIn({range->first, range->first}),
                              [](StringRef text) { return text.contains(" atomic"); }))
      atomicUntil = std::max(atomicUntil, range->last);
  } else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) {
    loops.enter(statement, *function);
  }
  // This claims the hook before the operand's own conversion is visited.
  if (const auto masked = maskedRead(statement, context))
    follow(*masked->first, masked->second);
  forEachUse(statement, *function, [&](const Expr &object, Use how) { use(object, how); });
}

void BoundsFinder::use(const Expr &object, Use use) {
  if (const auto access = accessTo(object, use, context); access && !object.containsErrors())
    follow(object, *access);
}

void BoundsFinder::follow(const Expr &object, Access access) {
  const Expr *next = object.IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(next);
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(next);
  if (const auto *member = dyn_cast<MemberExpr>(next)) {
    followMember(*member, access);
  } else if (const auto *unknown = dyn_cast<CXXDependentScopeMemberExpr>(next)) {
    if (unknown->isImplicitAccess())
      return;
    access = {access.use, 0, 1};
    if (unknown->isArrow())
      checkPointer(*unknown->getBase(), access, locator.at(unknown->getOperatorLoc()));
    else
      follow(*unknown->getBase(), access);
  } else if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(next)) {
    checkSubscript(*subscript, subscriptBase(*subscript), access);
  } else if (unary && unary->getOpcode() == UO_Deref) {
    checkPointer(*unary->getSubExpr(), access, locator.at(unary->getOperatorLoc()));
  } else if (overloaded && overloaded->isTypeDependent()) {
    if (overloaded->getOperator() == OO_Star && overloaded->getNumArgs() == 1)
      checkPointer(*overloaded->getArg(0), access, locator.at(overloaded->getOperatorLoc()));
  } else if (!next->isLValue()) {
    return;
  } else if (const auto *cast = dyn_cast<ImplicitCastExpr>(next)) {
    follow(*withoutConversions(*cast, access, context), access);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(next)) {
    follow(*choice->getTrueExpr(), access);
    follow(*choice->getFalseExpr(), access);
  } else if (const auto *call = dyn_cast<CallExpr>(next)) {
    checkCallResult(*call, access);
  } else if (const auto *name = dyn_cast<DeclRefExpr>(next)) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    // The condition `if (T &name = ...)` reads its variable where it declares it.
    if (variable && variable->getLocation() == name->getLocation())
      return;
    // A parameter that is only passed on was checked, if at all, by the caller.
    if (variable && variable->getType()->isLValueReferenceType() && !name->isTypeDependent() &&
        hasAddress(*variable, context) && !(access.use == Use::Touch && isa<ParmVarDecl>(variable)))
      checkObject(*name, access, nullptr);
  }
}

void BoundsFinder::followMember(const MemberExpr &member, Access access) {
  const MemberExpr *outermost = &member;
  if (!addMemberOffset(outermost, access, context))
    return;
  if (!outermost->isArrow())
    return follow(*outermost->getBase(), access);
  // A pragma may give each thread its own copy of a member, but only under the member's own name.
  if (scope.hasParallelPragmas && isa<CXXThisExpr>(outermost->getBase()->IgnoreParenImpCasts()))
    return;
  if (!outermost->isImplicitAccess())
    return checkPointer(*outermost->getBase(), access, locator.at(member.getMemberLoc()));
  const auto range = locator.range(&member);
  const Expr *self = withoutConversions(*outermost->getBase(), access, context);
  if (!range || access.use == Use::Bind)
    return;
  if (const auto site =
          makeSite(*self, range->last, self->getType()->getPointeeType(), access, nullptr))
    hookImplicitThis(unit, *range, *site);
}

void BoundsFinder::checkSubscript(const Expr &element, const Expr &base, Access access) {
  const Expr &written = *base.IgnoreParenImpCasts();
  if (written.getType()->isVectorType())
    return use(base, access.use);
  if (written.isTypeDependent() && !isPointerLike(written))
    return checkUnknownOperand(written, access, /*isIndexed=*/true);
  // An array that is a temporary has its lifetime extended by a reference to an element.
  if (pointsOffHeap(base) || (written.getType()->isArrayType() && !written.isLValue()) ||
      isUnderAligned(written))
    return;
  if (written.isTypeDependent() && written.getType()->isPointerType())
    use(written, Use::Read);
  const Expr &root = rootPointer(written);
  checkObject(element, access,
              isPointerLike(root) && isStableBase(root, element) ? &root : nullptr);
}

void BoundsFinder::checkPointer(const Expr &operand, Access access, TokenIndex token) {
  const Expr *pointer = withoutConversions(operand, access, context);
  if (pointer->isTypeDependent() && !pointer->getType()->isArrayType())
    use(*pointer, Use::Read);
  if (pointer->isTypeDependent() && !isPointerLike(*pointer))
    return checkUnknownOperand(*pointer->IgnoreParens(), access, /*isIndexed=*/false);
  if (!isPointerLike(*pointer) || pointsOffHeap(*pointer) || isUnderAligned(*pointer))
    return;
  const ArrayType *array = context.getAsArrayType(pointer->getType());
  const QualType pointee = array ? array->getElementType() : pointer->getType()->getPointeeType();

  const auto *call = dyn_cast<CallExpr>(pointer);
  if (isImplicitCall(call)) {
    // Only the last of a chain of operator-> has a place in the text.
    const auto *arrow = dyn_cast<CXXOperatorCallExpr>(call);
    if (!arrow || isImplicitCall(dyn_cast<CallExpr>(arrow->getArg(0)->IgnoreImplicit())))
      return;
    const auto smart = locator.range(arrow->getArg(0));
    const auto site = smart ? makeSite(*pointer, token, pointee, access, nullptr) : std::nullopt;
    if (site && !site->keepsTypeByCast)
      hookSmartPointer(unit, *smart, *site);
    return;
  }
  const Expr &root = rootPointer(*pointer);
  const bool hasBase = &root != pointer->IgnoreParenImpCasts() && isStableBase(root, *pointer);
  if (const auto site = makeSite(*pointer, token, pointee, access, hasBase ? &root : nullptr))
    hookPointer(unit, *locator.range(pointer), *site);
}

void BoundsFinder::checkCallResult(const CallExpr &call, Access access) {
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(&call);
  const OverloadedOperatorKind kind = overloaded ? overloaded->getOperator() : OO_None;
  if (kind == OO_Subscript && isStandardAccessor(call)) {
    const Expr &container = *call.getArg(0)->IgnoreParenImpCasts();
    const StringRef accessor = storageAccessor(container);
    const bool hasBase = !accessor.empty() && isStableBase(container, call);
    return checkObject(call, access, hasBase ? &container : nullptr, accessor);
  }
  // Other results that go straight to the library are mostly streams.
  if (!call.isTypeDependent() && !isImplicitCall(&call) &&
      (access.use != Use::Touch || kind == OO_Subscript || kind == OO_Star))
    checkObject(call, access, nullptr);
}

void BoundsFinder::checkObject(const Expr &object, Access access, const Expr *base,
                               StringRef baseSuffix) {
  const auto range = locator.range(&object);
  if (!range)
    return;
  const TokenIndex token = unit.tokens.partner(range->last);
  if (const auto site = makeSite(object, token, object.getType(), access, base, baseSuffix))
    hookObject(unit, *range, *site);
}

void BoundsFinder::checkUnknownOperand(const Expr &operand, Access access, bool isIndexed) {
  const auto *name = dyn_cast<DeclRefExpr>(&operand);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const auto *member = dyn_cast<MemberExpr>(&operand);
  const bool isNamed = (variable && hasAddress(*variable, context)) ||
                       (member && isa<FieldDecl>(member->getMemberDecl()) && operand.isLValue() &&
                        !isUnderAligned(operand));
  const auto range = locator.range(&operand);
  if (!isNamed || !range || !unit.dialect.hasConstexpr() ||
      (access.use == Use::Bind && !isIndexed) || !claim(operand, range->last))
    return;
  UnknownOperand kind = UnknownOperand::Dereferenced;
  if (isIndexed)
    kind = isDependentContainer(operand.getType()) ? UnknownOperand::IndexedContainer
                                                   : UnknownOperand::Indexed;
  hookUnknownOperand(unit, *range, kind, {access, range->last});
}

bool BoundsFinder::claim(const Expr &wrapped, TokenIndex token) {
  return token > atomicUntil && !unit.tokens.isSystem(token) &&
         !unit.candidates.isUnevaluated(token) && hooked.insert({&wrapped, token}).second;
}

std::optional<AccessSite> BoundsFinder::makeSite(const Expr &wrapped, TokenIndex token,
                                                 QualType pointee, Access access, const Expr *base,
                                                 StringRef baseSuffix) {
  const auto range = locator.range(&wrapped);
  if (!range || pointee.hasAddressSpace() || pointee->isFunctionType() || pointee->isVoidType())
    return std::nullopt;
  AccessSite site{access, token};
  if (const auto baseRange = base ? locator.range(base) : std::nullopt;
      baseRange && unit.tokens.canRepeat(*baseRange)) {
    site.base = unit.tokens.spelling(*baseRange);
    if (!baseSuffix.empty() || unit.tokens.findOutsideBrackets(*baseRange, tok::comma))
      site.base = "(" + site.base + ")" + baseSuffix.str();
  }
  // Without a base, binding a reference tells nothing that using it will not.
  if (access.use == Use::Bind && site.base.empty())
    return std::nullopt;

  site.keepsTypeByCast = !unit.dialect.isCxx || hasAccessAttributes(pointee);
  if (site.keepsTypeByCast && !unit.tokens.canRepeat(*range))
    return std::nullopt;
  // typeof evaluates an operand of such a type.
  if (pointee->isVariablyModifiedType() && (unit.dialect.isCxx || !isRepeatable(wrapped)))
    return std::nullopt;
  if (unit.dialect.isCxx && !unit.dialect.hasConstexpr() && pointee->hasUnnamedOrLocalType())
    return std::nullopt;
  if ((scope.namesMemberTemplates && pointee->isDependentType()) || !claim(wrapped, token))
    return std::nullopt;
  const bool wrapsPointer = !context.hasSameUnqualifiedType(wrapped.getType(), pointee);
  const Expr *anchor = wrapsPointer ? wrapped.IgnoreParenCasts() : nullptr;
  loops.addWindow(site, site.base.empty() ? anchor : base, *current);
  return site;
}

} // namespace heapwarden
