#include "tool/rewrite/library_sites.h"

#include "tool/rewrite/pointer_facts.h"

#include "clang/AST/Attr.h"
#include "clang/AST/FormatString.h"

using namespace clang;

namespace heapwarden {
namespace {

using analyze_format_string::OptionalAmount;

struct StringConversions : analyze_format_string::FormatStringHandler {
  bool HandlePrintfSpecifier(const analyze_printf::PrintfSpecifier &specifier, const char *,
                             unsigned, const TargetInfo &) override {
    if (specifier.getConversionSpecifier().getKind() ==
            analyze_format_string::ConversionSpecifier::sArg &&
        specifier.getLengthModifier().getKind() == analyze_format_string::LengthModifier::None)
      precisions.try_emplace(specifier.getArgIndex(), specifier.getPrecision());
    return true;
  }

  /// By the argument's position after the format.
  std::map<unsigned, OptionalAmount> precisions;
};

bool isCharacterPointer(QualType type) {
  return type->isPointerType() && type->getPointeeType()->isCharType() &&
         !type->getPointeeType().isVolatileQualified();
}

bool mayPointToHeap(const Expr *argument) {
  const QualType type = argument->getType();
  const bool mayBePointer = type->isPointerType() || type->isArrayType() || type->isDependentType();
  return mayBePointer && !pointsOffHeap(*argument);
}

} // namespace

void LibraryFinder::visit(const Stmt &statement, const FunctionDecl *function) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  if (!call)
    return;
  const TokenIndex name = locator.at(calleeName(*call));
  if (name == 0 || unit.tokens.isSystem(name) || unit.candidates.isUnevaluated(name))
    return;
  Candidate *candidate = unit.candidates.openAt(name);
  if (candidate && candidate->kind == Candidate::LibraryCall && !call->containsErrors())
    candidate->state = Candidate::NoSite;
  const auto known = findLibraryFunction(unit.tokens.spelling(name));
  const auto range = locator.range(call);
  if (!function || !known || !range ||
      (known->isWide() && context.getTypeSize(context.getWideCharType()) != 32))
    return;
  const FunctionDecl *callee = callees.libcFunction(*call);
  if (!callee || (!known->isBuiltin && !isLibraryOwn(*callee)) ||
      llvm::any_of(call->arguments(), llvm::IsaPred<PackExpansionExpr>))
    return;
  if (known->wrapper)
    visitWrapped(*call, {*known, name, *range}, *callee, *function);
  else
    visitPrinter(*call, {*known, name, *range});
}

/// A program may well have its own `read`, so the name is not enough.
bool LibraryFinder::isLibraryOwn(const FunctionDecl &callee) const {
  return llvm::any_of(callee.redecls(), [&](const FunctionDecl *declaration) {
    return !declaration->isImplicit() && !declaration->isLocalExternDecl() &&
           declaration->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
           (callee.getBuiltinID() != 0 ||
            unit.tokens.isSystem(locator.at(declaration->getLocation())));
  });
}

void LibraryFinder::visitWrapped(const CallExpr &call, const LibraryCall &site,
                                 const FunctionDecl &callee, const FunctionDecl &caller) {
  const Wrapper &wrapper = *site.function.wrapper;
  if (call.getNumArgs() != wrapper.parameters.count(',') + 1 + site.function.isFortified ||
      llvm::none_of(call.arguments(), mayPointToHeap))
    return;
  // Which overload of a search a template calls is not known yet.
  const auto *overloads = dyn_cast<UnresolvedLookupExpr>(call.getCallee()->IgnoreParens());
  if (overloads && overloads->getNumDecls() > 1)
    return;
  if (!call.isInstantiationDependent() && call.isEvaluatable(context))
    return;
  const QualType result = callee.getReturnType();
  hookWrappedCall(unit, site,
                  {result->isPointerType() && result->getPointeeType().isConstQualified(),
                   caller.isConstexpr() || caller.isDependentContext(),
                   callee.hasAttr<WarnUnusedResultAttr>()});
}

void LibraryFinder::visitPrinter(const CallExpr &call, const LibraryCall &site) {
  const Printer &printer = *site.function.printer;
  const bool hasBuffer = printer.destination != Printer::Stream;
  // The fortified forms take a flag before the format, and the buffer's size too.
  const unsigned format = printer.format + (site.function.isFortified ? 1 + hasBuffer : 0);
  if (call.getNumArgs() <= format)
    return;
  if (!site.function.name.starts_with("v"))
    visitPrintedStrings(call, site, format);
  if (!hasBuffer || !mayPointToHeap(call.getArg(0)))
    return;
  const auto buffer = locator.range(call.getArg(0));
  const auto bound = locator.range(call.getArg(printer.format - 1));
  if (buffer && bound && unit.tokens.is(bound->last + 1, tok::comma))
    hookBufferPrint(unit, site, *buffer, *bound);
}

void LibraryFinder::visitPrintedStrings(const CallExpr &call, const LibraryCall &site,
                                        unsigned format) {
  const auto *literal = dyn_cast<StringLiteral>(call.getArg(format)->IgnoreParenImpCasts());
  if (!literal || literal->getCharByteWidth() != 1)
    return;
  StringConversions found;
  const StringRef text = literal->getString();
  analyze_format_string::ParsePrintfString(found, text.begin(), text.end(), context.getLangOpts(),
                                           context.getTargetInfo(), /*isFreeBSDKPrintf=*/false);
  const ArrayRef<const Expr *> arguments =
      ArrayRef(call.getArgs(), call.getNumArgs()).drop_front(format + 1);
  for (const auto &[position, precision] : found.precisions) {
    if (position >= arguments.size())
      continue;
    const Expr *argument = arguments[position];
    const auto range = locator.range(argument);
    if (!range || !isCharacterPointer(argument->getType()) || !mayPointToHeap(argument))
      continue;
    if (precision.getHowSpecified() == OptionalAmount::NotSpecified) {
      hookPrintedString(unit, site, *range, "-1");
    } else if (precision.getHowSpecified() == OptionalAmount::Constant) {
      hookPrintedString(unit, site, *range, std::to_string(precision.getConstantAmount()));
    } else if (precision.getHowSpecified() == OptionalAmount::Arg &&
               precision.getArgIndex() < arguments.size()) {
      // The precision is evaluated a second time, so no argument may change it.
      const Expr *limit = arguments[precision.getArgIndex()];
      const auto limitRange = locator.range(limit);
      if (limitRange && unit.tokens.canRepeat(*limitRange) &&
          llvm::all_of(arguments, [](const Expr *each) { return isRepeatable(*each); }))
        hookPrintedString(unit, site, *range, unit.tokens.spelling(*limitRange));
    }
  }
}

} // namespace heapwarden
