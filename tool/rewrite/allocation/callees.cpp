#include "tool/rewrite/allocation/callees.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

const Expr *namedCallee(const CallExpr &call) {
  const Expr *callee = call.getCallee()->IgnoreParenImpCasts();
  return isa<DeclRefExpr, UnresolvedLookupExpr>(callee) ? callee : nullptr;
}

SmallVector<const NamedDecl *, 2> lookupResults(const CallExpr &call) {
  SmallVector<const NamedDecl *, 2> results;
  const Expr *callee = namedCallee(call);
  if (const auto *reference = dyn_cast_or_null<DeclRefExpr>(callee))
    results.push_back(reference->getDecl());
  else if (callee)
    for (const NamedDecl *found : cast<UnresolvedLookupExpr>(callee)->decls())
      results.push_back(found->getUnderlyingDecl());
  return results;
}

bool isLibcFunction(const NamedDecl *declaration) {
  const auto *function = dyn_cast<FunctionDecl>(declaration);
  if (!function)
    return false;
  // glibc gives C++ its overloads of strchr and the like through assembler names.
  const bool isOverload = function->hasAttr<AsmLabelAttr>() &&
                          function->getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (!function->isExternC() && !isOverload)
    return false;
  // _FORTIFY_SOURCE defines inline versions. Any other definition is the program's own.
  const FunctionDecl *definition = nullptr;
  return !function->isDefined(definition) || definition->isInlineSpecified();
}

bool declaresNamesake(const DeclContext &scope, DeclarationName name) {
  if (scope.isFileContext())
    for (const NamedDecl *found : scope.lookup(name))
      if (found->getUnderlyingDecl()->getAsFunction() &&
          !isLibcFunction(found->getUnderlyingDecl()))
        return true;
  return llvm::any_of(scope.decls(), [&](const Decl *member) {
    return isa<NamespaceDecl, LinkageSpecDecl>(member) &&
           declaresNamesake(*cast<DeclContext>(member), name);
  });
}

} // namespace

SourceLocation calleeName(const CallExpr &call) {
  const Expr *callee = namedCallee(call);
  if (const auto *reference = dyn_cast_or_null<DeclRefExpr>(callee))
    return reference->getLocation();
  return callee ? cast<UnresolvedLookupExpr>(callee)->getNameLoc() : SourceLocation();
}

bool callsStandardFunction(const CallExpr &call) {
  const auto results = lookupResults(call);
  return !results.empty() &&
         llvm::all_of(results, [](const NamedDecl *found) { return found->isInStdNamespace(); });
}

const FunctionDecl *Callees::libcFunction(const CallExpr &call) {
  const auto results = lookupResults(call);
  if (results.empty() || !llvm::all_of(results, isLibcFunction))
    return nullptr;
  const auto *unresolved = dyn_cast<UnresolvedLookupExpr>(namedCallee(call));
  if (unresolved && unresolved->requiresADL() && hasNamesake(unresolved->getName()))
    return nullptr;
  return cast<FunctionDecl>(results.front());
}

bool Callees::hasNamesake(DeclarationName name) {
  auto [entry, isNew] = namesakes.try_emplace(name);
  if (isNew)
    entry->second = declaresNamesake(*context.getTranslationUnitDecl(), name);
  return entry->second;
}

} // namespace heapwarden::rewrite
