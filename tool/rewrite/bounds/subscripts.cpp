#include "tool/rewrite/bounds/subscripts.h"

#include "tool/rewrite/bounds/element_use.h"
#include "tool/rewrite/bounds/pointer_facts.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

#include <heapwarden/access_abi.h>

using namespace clang;

namespace heapwarden::rewrite {
namespace {

/// Blocks are at least this far apart, so the compiler's own checks see a shorter step.
constexpr long leastGap = 16;

bool startsSubscript(const Tokens &tokens, TokenIndex index) {
  return tokens.is(index, tok::l_square) &&
         tokens.is(index - 1, tok::raw_identifier, tok::r_paren, tok::r_square);
}

/// The name of the standard class template that the type comes from, or nothing.
StringRef standardTemplate(QualType type) {
  const NamedDecl *named = type->getAsCXXRecordDecl();
  if (const auto *dependent = type.getCanonicalType()->getAs<TemplateSpecializationType>())
    named = dependent->getTemplateName().getAsTemplateDecl();
  return named && named->isInStdNamespace() && named->getIdentifier() ? named->getName() : "";
}

/// Whether the array is a member that others follow. The last, or one in a union, is often
/// declared shorter than it is.
bool isInnerMember(const Expr &array) {
  const auto *member = dyn_cast<MemberExpr>(&array);
  const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (!field || !field->getType()->isArrayType() || field->getType()->isIncompleteArrayType() ||
      field->getParent()->isUnion())
    return false;
  const auto fields = field->getParent()->fields();
  return std::next(llvm::find(fields, field)) != fields.end();
}

/// A constant that is used for its value alone need not be captured, or even defined.
bool canBindReference(const Expr &object, const ASTContext &context) {
  if (const auto *member = dyn_cast<MemberExpr>(&object))
    return isa<FieldDecl>(member->getMemberDecl()) && isa<CXXThisExpr>(member->getBase()) &&
           !object.refersToBitField() &&
           !cast<FieldDecl>(member->getMemberDecl())->getParent()->hasAttr<PackedAttr>();
  const auto *name = dyn_cast<DeclRefExpr>(&object);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable &&
         (isa<ParmVarDecl>(variable) || (variable->hasLocalStorage() && !variable->isConstexpr() &&
                                         (variable->getType()->isDependentType() ||
                                          !variable->isUsableInConstantExpressions(context))));
}

} // namespace

void askForSubscripts(Unit &unit) {
  const Tokens &tokens = unit.tokens;
  for (TokenIndex index = 1; index != tokens.end(); ++index)
    if (tokens.is(index, tok::l_square, tok::plus) && !tokens.isSystem(index))
      unit.toParse.insert(index);
}

bool sharesStatementWithSubscript(const Tokens &tokens, TokenIndex token) {
  TokenIndex index = token;
  while (!tokens.is(index - 1, tok::semi, tok::l_brace, tok::r_brace, tok::eof))
    --index;
  // The braces of a statement that Clang rejects are lost with it.
  TokenIndex last = token;
  while (!tokens.is(last, tok::semi, tok::l_brace, tok::r_brace, tok::eof))
    ++last;
  for (last = std::max(last, tokens.partner(last)); index < last; ++index)
    if (startsSubscript(tokens, index))
      return true;
  return false;
}

std::optional<SubscriptFinder::Subscript> SubscriptFinder::asSubscript(const Stmt &statement) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(&statement)) {
    const Expr &base = subscriptBase(*subscript);
    return Subscript{*subscript, base,
                     *(&base == subscript->getLHS() ? subscript->getRHS() : subscript->getLHS())};
  }
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(&statement)) {
    if (call->getOperator() == OO_Subscript && call->getNumArgs() == 2)
      return Subscript{*call, *call->getArg(0), *call->getArg(1)};
    return std::nullopt;
  }
  const Expr *pointer = nullptr;
  if (const auto *unary = dyn_cast<UnaryOperator>(&statement))
    pointer = unary->getOpcode() == UO_Deref ? unary->getSubExpr() : nullptr;
  else if (const auto *member = dyn_cast<MemberExpr>(&statement))
    pointer =
        member->isArrow() && isa<FieldDecl>(member->getMemberDecl()) ? member->getBase() : nullptr;
  const auto *sum = pointer ? dyn_cast<BinaryOperator>(pointer->IgnoreParenImpCasts()) : nullptr;
  if (sum && sum->getOpcode() == BO_Add && sum->getLHS()->getType()->isPointerType())
    return Subscript{cast<Expr>(statement), *sum->getLHS(), *sum->getRHS()};
  return std::nullopt;
}

bool SubscriptFinder::isExempt(const Surroundings &around) const {
  if (!around.function || around.function->isConsteval() ||
      llvm::any_of(around.parents, llvm::IsaPred<UnaryExprOrTypeTraitExpr>))
    return true;
  for (const auto *attribute : around.function->specific_attrs<NoSanitizeAttr>())
    if (llvm::is_contained(attribute->sanitizers(), "address"))
      return true;
  // The statement under `#pragma omp atomic` has a fixed form.
  const auto block = llvm::find_if_not(llvm::reverse(around.parents), llvm::IsaPred<Expr>);
  const auto statement =
      block == around.parents.rbegin() ? std::nullopt : locator.range(*std::prev(block));
  return statement && llvm::any_of(unit.tokens.pragmasBefore(statement->first),
                                   [](StringRef text) { return text.contains(" atomic"); });
}

std::optional<long> SubscriptFinder::constantValue(const Expr &index) const {
  Expr::EvalResult result;
  if (index.isValueDependent() || !index.EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

void SubscriptFinder::visit(const Stmt &statement, const Surroundings &around) {
  const std::optional<Subscript> found = asSubscript(statement);
  if (!found || found->whole.containsErrors() || isExempt(around))
    return;
  const Subscript subscript{found->whole, *found->base.IgnoreParenImpCasts(),
                            *found->index.IgnoreImpCasts()};
  if (subscript.base.getType().isNull() || subscript.index.getType().isNull() ||
      isa<InitListExpr, PackExpansionExpr>(subscript.index) || !isRepeatable(subscript.base) ||
      !(subscript.index.isTypeDependent() || subscript.index.getType()->isIntegerType()))
    return;
  const auto base = locator.range(&subscript.base);
  const auto index = locator.range(&subscript.index);
  if (!base || !index || !unit.tokens.canRepeat(*base) || unit.tokens.isSystem(index->first) ||
      unit.unevaluated[index->first])
    return;
  const std::optional<int> use = useOf(subscript.whole, around.parents);
  const auto check =
      use ? checkFor(subscript, '(' + unit.tokens.spelling(*base) + ')') : std::nullopt;
  if (check && hookedIndexes.insert({index->first, index->last}).second)
    hook(*index, *check,
         *use | check->flags | (isa<MemberExpr>(statement) ? int{__heapwarden_use_part} : 0));
}

std::optional<SubscriptFinder::Check> SubscriptFinder::checkFor(const Subscript &subscript,
                                                                const std::string &text) const {
  const QualType type = subscript.base.getType();
  if (type->isPointerType() || type->isArrayType())
    return checkForPointer(subscript, text);
  // Without C++11, the hooks cannot tell what a template's types turn out to be.
  if (subscript.whole.isTypeDependent() ? !unit.dialect.hasConstexpr()
                                        : !subscript.whole.isLValue())
    return std::nullopt;
  const StringRef container = standardTemplate(type);
  if (llvm::is_contained({"vector", "array", "span"}, container))
    return Check{"in_container", text};
  if (llvm::is_contained({"basic_string", "basic_string_view"}, container))
    return Check{"in_container", text, __heapwarden_use_string};
  if (type->isDependentType())
    return checkForUnknown(subscript, text);
  if (ownsArray(type) && isStableBase(subscript.base, subscript.index))
    return Check{"in_block", text + ".get(), sizeof *" + text + ".get()"};
  return std::nullopt;
}

std::optional<SubscriptFinder::Check>
SubscriptFinder::checkForPointer(const Subscript &subscript, const std::string &text) const {
  const Expr &base = subscript.base;
  const ArrayType *array = context.getAsArrayType(base.getType());
  const QualType element = array ? array->getElementType() : base.getType()->getPointeeType();
  if (element.hasAddressSpace() || element->isFunctionType() || (array && !base.isLValue()) ||
      (!element->isDependentType() && element->isIncompleteType()))
    return std::nullopt;
  const std::optional<long> constant = constantValue(subscript.index);
  const std::string arguments = text + ", sizeof *" + text;

  // An array without elements only marks a place in its struct.
  const auto *sized = dyn_cast_or_null<ConstantArrayType>(array);
  if (isInnerMember(base) && !(sized && sized->getSize().isZero())) {
    if (constant && sized && sized->getSize().ugt(*constant))
      return std::nullopt;
    return Check{"in_array", arguments + ", sizeof " + text};
  }
  if (pointsOffHeap(base) || !isStableBase(base, subscript.index))
    return std::nullopt;
  if (constant == 0 ||
      (constant && !element->isDependentType() && element->isScalarType() &&
       std::abs(*constant) <= leastGap / context.getTypeSizeInChars(element).getQuantity()))
    return std::nullopt;
  return Check{"in_block", arguments};
}

std::optional<SubscriptFinder::Check>
SubscriptFinder::checkForUnknown(const Subscript &subscript, const std::string &text) const {
  // Any operator[] may get the index, so it must not notice that it has passed through a hook.
  const Expr &index = *subscript.index.IgnoreParens();
  const bool passesUnchanged = !index.isValueDependent() && !constantValue(index) &&
                               (index.isPRValue() || canBindReference(index, context));
  if (!passesUnchanged || !canBindReference(subscript.base, context) ||
      !isStableBase(subscript.base, index))
    return std::nullopt;
  return Check{"in_unknown", text};
}

void SubscriptFinder::hook(TokenRange index, const Check &check, int use) {
  const bool isOverloaded = check.hook == "in_container" || check.hook == "in_unknown";
  // The cast keeps warnings about conversions away.
  const StringRef cast = isOverloaded ? "(" : unit.dialect.isCxx ? "static_cast<long>(" : "(long)(";
  unit.hookHeaders.insert("subscripts.h");
  unit.edits.wrap(index, Layer::Operand, unit.hookName(check.hook + "(" + cast),
                  "), " + check.arguments + ", " + llvm::Twine(use) +
                      (isOverloaded ? ", 0)" : ")"));
}

} // namespace heapwarden::rewrite
