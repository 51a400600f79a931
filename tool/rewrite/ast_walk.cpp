#include "tool/rewrite/ast_walk.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace heapwarden {
namespace {

/// Keeps its own stack, since generated code nests expressions very deeply.
class Walker {
public:
  Walker(const Unit &unit, ASTContext &context, ArrayRef<Finder *> finders)
      : unit(unit), locator(unit.tokens, context), finders(finders) {}

  void run(const TranslationUnitDecl &root) {
    addMembers(root);
    std::reverse(pending.begin(), pending.end());
    while (!pending.empty()) {
      const Node node = pending.pop_back_val();
      const size_t firstChild = pending.size();
      function = node.function;
      if (node.declaration)
        enter(*node.declaration);
      else
        enter(*node.statement);
      std::reverse(pending.begin() + firstChild, pending.end());
    }
  }

private:
  struct Node {
    const Decl *declaration;
    const Stmt *statement;
    const FunctionDecl *function;
  };

  void add(const Stmt *statement) {
    if (statement)
      pending.push_back({nullptr, statement, function});
  }

  void add(const Decl *declaration) {
    if (!declaration || declaration->isImplicit())
      return;
    const auto range = locator.range(declaration->getSourceRange());
    if (!range || unit.candidates.needParse(*range))
      pending.push_back({declaration, nullptr, function});
  }

  void addMembers(const DeclContext &scope) {
    for (const Decl *member : scope.decls())
      add(member);
  }

  void addParts(const FunctionDecl &entered) {
    for (const ParmVarDecl *parameter : entered.parameters())
      if (parameter && parameter->hasInit() && !parameter->hasInheritedDefaultArg())
        add(parameter->getInit());
    function = &entered;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&entered))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        if (initializer->isWritten())
          add(initializer->getInit());
    if (entered.doesThisDeclarationHaveABody() && !entered.isDefaulted())
      add(entered.getBody());
  }

  void enter(const Decl &declaration) {
    for (Finder *finder : finders)
      finder->visit(declaration);
    if (const auto *pattern = dyn_cast<TemplateDecl>(&declaration)) {
      add(pattern->getTemplatedDecl());
    } else if (const auto *befriending = dyn_cast<FriendDecl>(&declaration)) {
      add(befriending->getFriendDecl());
    } else if (const auto *entered = dyn_cast<FunctionDecl>(&declaration)) {
      if (!entered->isTemplateInstantiation())
        addParts(*entered);
    } else if (const auto *variable = dyn_cast<VarDecl>(&declaration)) {
      if (!isTemplateInstantiation(variable->getTemplateSpecializationKind()))
        add(variable->getInit());
    } else if (const auto *field = dyn_cast<FieldDecl>(&declaration)) {
      add(field->getInClassInitializer());
    } else if (const auto *record = dyn_cast<CXXRecordDecl>(&declaration)) {
      function = nullptr;
      if (!record->isLambda() && !isTemplateInstantiation(record->getTemplateSpecializationKind()))
        addMembers(*record);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration)) {
      addMembers(*cast<DeclContext>(&declaration));
    }
  }

  void enter(const Stmt &statement) {
    const auto *list = dyn_cast<InitListExpr>(&statement);
    if (list && list->getSyntacticForm())
      return add(list->getSyntacticForm());
    for (Finder *finder : finders)
      finder->visit(statement, function);

    if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl *declaration : declarations->decls())
        add(declaration);
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(&statement)) {
      for (const LambdaCapture &capture : lambda->explicit_captures())
        if (lambda->isInitCapture(&capture))
          add(capture.getCapturedVar());
      addParts(*lambda->getCallOperator());
    } else if (const auto *loop = dyn_cast<CXXForRangeStmt>(&statement)) {
      add(loop->getInit());
      add(loop->getRangeInit());
      add(loop->getBody());
    } else if (const auto *coroutine = dyn_cast<CoroutineBodyStmt>(&statement)) {
      add(coroutine->getBody());
    } else if (const auto *suspension = dyn_cast<CoroutineSuspendExpr>(&statement)) {
      add(suspension->getOperand());
    } else if (const auto *result = dyn_cast<CoreturnStmt>(&statement)) {
      add(result->getOperand());
    } else if (const auto *pseudo = dyn_cast<PseudoObjectExpr>(&statement)) {
      add(pseudo->getSyntacticForm());
    } else {
      for (const Stmt *child : statement.children())
        add(child);
    }
  }

  const Unit &unit;
  const Locator locator;
  ArrayRef<Finder *> finders;
  SmallVector<Node> pending;
  const FunctionDecl *function = nullptr;
};

} // namespace

TokenIndex Locator::at(SourceLocation location) const {
  if (location.isInvalid())
    return 0;
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  return file == sources.getMainFileID() ? tokens.at(offset) : 0;
}

std::optional<TokenRange> Locator::range(SourceRange range) const {
  if (range.isInvalid())
    return std::nullopt;
  const TokenIndex first = at(range.getBegin());
  const TokenIndex last = at(sources.getExpansionRange(range.getEnd()).getEnd());
  if (first == 0 || last < first)
    return std::nullopt;
  return TokenRange{first, last};
}

void walk(const Unit &unit, ASTContext &context, ArrayRef<Finder *> finders) {
  Walker(unit, context, finders).run(*context.getTranslationUnitDecl());
  for (Finder *finder : finders)
    finder->finish();
}

} // namespace heapwarden
