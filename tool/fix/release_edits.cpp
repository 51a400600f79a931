#include "tool/fix/release_edits.h"

#include "tool/fix/free_header.h"
#include "tool/fix/syntax_tree.h"
#include "tool/report/model/names.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace heapwarden::report;
using llvm::Error;

namespace heapwarden::fix {
namespace {

Error notUnderstood() {
  return failure("Clang cannot make out the statement; a compile_commands.json in the build "
                 "folder would give it the file's flags");
}

/// `delete`, `delete[]` or `free`, if the node is one of them.
Form releaseFormOf(const Stmt &node) {
  if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&node))
    return deletion->isArrayFormAsWritten() ? Form::DeleteArray : Form::Delete;
  const auto *call = dyn_cast<CallExpr>(&node);
  const FunctionDecl *callee = call && call->getNumArgs() == 1 ? call->getDirectCallee() : nullptr;
  return callee && callee->isExternC() && callee->getNameAsString() == "free" ? Form::Free
                                                                              : Form::Other;
}

/// Changes `delete` to `delete[]`, or back. `tokens` start at the keyword.
Error switchDelete(Fix &fix, ArrayRef<SourceToken> tokens, const Event &made,
                   const Event &release) {
  if (!made.type.empty() && made.type != release.type)
    return failure(quoted(made.type) + " is also released as another type, " +
                   quoted(release.type));
  const size_t count = release.form == Form::DeleteArray ? 3 : 1;
  if (tokens.size() <= count || (tokens[1].text == "[") != (count == 3))
    return notUnderstood();
  const char *start = tokens.front().text.begin(), *end = tokens[count - 1].text.end();
  const bool needsSpace = tokens[count].isName && tokens[count].text.begin() == end;
  fix.edits.insert({fix.file->offsetOf(tokens.front().text), static_cast<size_t>(end - start),
                    std::string(wordFor(made.form.release())) + (needsSpace ? " " : "")});
  return Error::success();
}

class Editor {
public:
  Editor(Fix &fix, const SyntaxTree &tree)
      : fix(fix), tree(tree), context(tree.context()), sources(context.getSourceManager()) {}

  Error change(const Expr &node, const Event &made, const Event &release) {
    if (const auto *call = dyn_cast<CallExpr>(&node))
      return freeToDelete(*call, made);
    if (made.form.release() == Form::Free)
      return deleteToFree(cast<CXXDeleteExpr>(node), release);
    const char *start = textOf(node).begin();
    return switchDelete(fix, fix.file->tokens().drop_until([&](const SourceToken &token) {
      return token.text.begin() >= start && token.text == "delete";
    }),
                        made, release);
  }

  Error addArrayBrackets(const CXXNewExpr &allocation) {
    const VarDecl *variable = variableMadeFrom(allocation);
    const auto type = variable ? variable->getTypeSourceInfo()
                                     ->getTypeLoc()
                                     .getAsAdjusted<TemplateSpecializationTypeLoc>()
                               : TemplateSpecializationTypeLoc();
    if (!type || type.getNumArgs() != 1 || type.getTypePtr()->isTypeAlias() ||
        type.getRAngleLoc().isMacroID() || !suitsArrayForm(*variable))
      return failure("the 'std::unique_ptr' is not a local variable of plain use");
    fix.edits.insert({sources.getFileOffset(type.getRAngleLoc()), 0, "[]"});
    return Error::success();
  }

private:
  /// Empty if the node is only a part of a macro.
  StringRef textOf(const Stmt &node) const {
    const CharSourceRange range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(node.getSourceRange()), sources, context.getLangOpts());
    if (range.isInvalid())
      return "";
    return fix.file->text().slice(sources.getFileOffset(range.getBegin()),
                                  sources.getFileOffset(range.getEnd()));
  }

  Error replace(const Stmt &node, StringRef operand, const Twine &text) {
    const StringRef old = textOf(node);
    if (old.empty() || operand.empty())
      return failure("the operand is not a plain expression");
    fix.edits.insert({fix.file->offsetOf(old), old.size(), text.str()});
    return Error::success();
  }

  Error deleteToFree(const CXXDeleteExpr &node, const Event &release) {
    if (release.hasDestructor)
      return failure("'free' would skip the destructor of " + quoted(release.type) +
                     "; allocate with 'new' instead");
    const Expr *operand = node.getArgument()->IgnoreImplicitAsWritten();
    if (const auto *parentheses = dyn_cast<ParenExpr>(operand);
        parentheses && !isa<BinaryOperator>(parentheses->getSubExpr()))
      operand = parentheses->getSubExpr();
    std::string argument = textOf(*operand).str();
    // `delete` takes a pointer to const, and `free` does not.
    const QualType pointee = operand->IgnoreParenImpCasts()->getType()->getPointeeType();
    if (pointee.isNull() || pointee->isDependentType() ||
        (pointee.getCanonicalType().hasQualifiers() && !isFundamental(release.type)))
      argument = "const_cast<void *>(static_cast<const volatile void *>(" + argument + "))";
    else if (pointee.getCanonicalType().hasQualifiers())
      argument = "const_cast<" + release.type.str() + " *>(" + argument + ")";
    const StringRef function = spellFree(*fix.file, release.site()->line, fix.edits);
    return replace(node, textOf(*operand), function + "(" + argument + ")");
  }

  bool callsDestructorByHand() const {
    return llvm::any_of(tree.nodes(), [](const Stmt *node) {
      if (const auto *member = dyn_cast<MemberExpr>(node))
        return isa<CXXDestructorDecl>(member->getMemberDecl());
      const auto *call = dyn_cast<CallExpr>(node);
      const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      return isa<CXXPseudoDestructorExpr>(node) ||
             (callee && callee->isInStdNamespace() &&
              callee->getNameAsString().starts_with("destroy"));
    });
  }

  bool isDefinedBefore(const Decl *decl, const Stmt &use) const {
    const auto *tag = dyn_cast_or_null<TagDecl>(decl);
    const TagDecl *definition = tag ? tag->getDefinition() : nullptr;
    return definition && !definition->isInvalidDecl() &&
           sources.isBeforeInTranslationUnit(definition->getEndLoc(), use.getBeginLoc());
  }

  /// The declaration of `a::b::Name`, if there is only one.
  const Decl *lookUp(StringRef qualified) const {
    const Decl *found = context.getTranslationUnitDecl();
    for (StringRef name : llvm::split(qualified, "::")) {
      const auto *scope = dyn_cast_or_null<DeclContext>(found);
      const DeclContextLookupResult all =
          scope ? scope->lookup(&context.Idents.get(name)) : DeclContextLookupResult();
      found = all.isSingleResult() ? all.front() : nullptr;
    }
    return found;
  }

  /// Whether `delete` of a pointer to `pointee`, cast if that is void, sees all of `type` at `use`.
  bool reaches(QualType pointee, StringRef type, const Stmt &use) const {
    if (pointee.isNull() || type.empty())
      return false;
    pointee = pointee.getCanonicalType().getUnqualifiedType();
    if (pointee->isVoidType())
      return isFundamental(type) || isDefinedBefore(lookUp(type), use);
    return readable(pointee.getAsString(context.getPrintingPolicy())) == type &&
           (!pointee->isRecordType() || isDefinedBefore(pointee->getAsTagDecl(), use));
  }

  Error freeToDelete(const CallExpr &call, const Event &made) {
    if (!context.getLangOpts().CPlusPlus)
      return failure("the release is in C code; allocate with 'malloc' instead");
    if (isa_and_nonnull<Expr>(tree.parentOf(call)))
      return failure("the call is not a plain statement");
    if (made.hasDestructor && callsDestructorByHand())
      return failure("the file calls a destructor by hand, which 'delete' might run again");
    const Expr *operand = call.getArg(0)->IgnoreImpCasts();
    const QualType pointee = operand->getType()->getPointeeType();
    if (!reaches(pointee, made.type, call))
      return failure("the pointer is not plainly to a complete " +
                     (made.type.empty() ? "type" : quoted(made.type)) + " here");
    std::string argument = textOf(*operand).str();
    if (pointee->isVoidType())
      argument = "static_cast<" + made.type.str() + " *>(" + argument + ")";
    else if (isa<BinaryOperator, AbstractConditionalOperator>(operand))
      argument = "(" + argument + ")";
    return replace(call, textOf(*operand),
                   std::string(wordFor(made.form.release())) + " " + argument);
  }

  /// The local that is alone in its declaration, and is constructed from `allocation`.
  const VarDecl *variableMadeFrom(const CXXNewExpr &allocation) const {
    const Stmt *node = tree.parentOf(allocation);
    while (isa_and_nonnull<CXXConstructExpr, ImplicitCastExpr, ExprWithCleanups>(node))
      node = tree.parentOf(*node);
    const auto *statement = dyn_cast_or_null<DeclStmt>(node);
    return statement && statement->isSingleDecl() ? dyn_cast<VarDecl>(statement->getSingleDecl())
                                                  : nullptr;
  }

  /// Whether the array form of `unique_ptr` allows this use of one too.
  bool isPlainUse(const Stmt &name) const {
    const Stmt *user = tree.parentOf(name);
    while (isa_and_nonnull<ImplicitCastExpr, ParenExpr>(user))
      user = tree.parentOf(*user);
    if (const auto *operation = dyn_cast_or_null<CXXOperatorCallExpr>(user))
      return operation->isComparisonOp();
    const auto *member = dyn_cast_or_null<MemberExpr>(user);
    const auto *call = member ? dyn_cast_or_null<CallExpr>(tree.parentOf(*member)) : nullptr;
    if (!call || (call->getNumArgs() > 0 && !call->getArg(0)->isDefaultArgument()))
      return false;
    const std::string function = member->getMemberDecl()->getNameAsString();
    return function == "get" || function == "reset" || function == "operator bool";
  }

  bool suitsArrayForm(const VarDecl &variable) const {
    // A use that Clang could not parse would be missed.
    return !context.getDiagnostics().hasErrorOccurred() &&
           llvm::all_of(tree.nodes(), [&](const Stmt *node) {
             const auto *name = dyn_cast<DeclRefExpr>(node);
             return !name || name->getDecl() != &variable || isPlainUse(*name);
           });
  }

  Fix &fix;
  const SyntaxTree &tree;
  ASTContext &context;
  const SourceManager &sources;
};

std::vector<const CXXNewExpr *> allocationsOn(const SyntaxTree *tree, unsigned line) {
  std::vector<const CXXNewExpr *> found;
  if (tree)
    for (const Stmt *node : tree->nodesOn(line))
      if (const auto *allocation = dyn_cast<CXXNewExpr>(node))
        found.push_back(allocation);
  return found;
}

std::shared_ptr<const SyntaxTree> treeOf(const Event &event) {
  return SyntaxTree::of(event.site()->file, event.site()->module);
}

} // namespace

bool confusesBrackets(const Event &made) {
  if (made.form != Form::New || !(isFundamental(made.type) || made.type.ends_with("*")))
    return false;
  const auto tree = made.direct ? treeOf(made) : nullptr;
  const std::vector<const CXXNewExpr *> found = allocationsOn(tree.get(), made.site()->line);
  return found.empty() || llvm::any_of(found, [](const CXXNewExpr *allocation) {
           return allocation->getInitializationStyle() == CXXNewInitializationStyle::Parens &&
                  !isa<ImplicitValueInitExpr>(allocation->getInitializer());
         });
}

Error changeRelease(Fix &fix, const Event &made, const Event &release) {
  const unsigned line = release.site()->line;
  const auto tree = treeOf(release);
  std::vector<const Stmt *> found = tree ? tree->nodesOn(line) : std::vector<const Stmt *>();
  std::erase_if(found, [&](const Stmt *node) { return releaseFormOf(*node) != release.form; });
  if (llvm::any_of(found, [](const Stmt *node) { return node->getBeginLoc().isMacroID(); }))
    return failure("the release sits in a macro, which other lines may share");
  if (found.size() > 1)
    return failure("the line has more than one " + quoted(release.form.word()));
  if (!found.empty())
    return Editor(fix, *tree).change(*cast<Expr>(found.front()), made, release);

  // Brackets need no types: the run has shown that a line with one statement makes this release.
  const ArrayRef<SourceToken> tokens = fix.file->tokensOn(line);
  const bool isLoneDelete =
      !tokens.empty() && tokens.front().text == "delete" && !tokens.front().inDirective &&
      tokens.take_until([](const SourceToken &token) { return token.text == ";"; }).size() + 1 ==
          tokens.size();
  if (isLoneDelete && release.form != Form::Free && made.form.release() != Form::Free)
    return switchDelete(fix, tokens, made, release);
  return notUnderstood();
}

Error changeUniquePointer(Fix &fix, const Event &made) {
  const auto tree = treeOf(made);
  const std::vector<const CXXNewExpr *> found = allocationsOn(tree.get(), made.site()->line);
  if (found.size() > 1)
    return failure("the line has more than one 'new'");
  return found.empty() ? notUnderstood() : Editor(fix, *tree).addArrayBrackets(*found.front());
}

} // namespace heapwarden::fix
