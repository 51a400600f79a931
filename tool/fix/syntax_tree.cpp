#include "tool/fix/syntax_tree.h"

#include "tool/fix/parse_flags.h"
#include "tool/report/model/source_file.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace clang;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

/// A tree of C++ takes about 100 MB.
constexpr size_t maxTreesKept = 4;

std::shared_ptr<const SyntaxTree> parse(StringRef path, StringRef module) {
  const SourceFile *file = SourceFile::open(path);
  if (!file)
    return nullptr;
  static IgnoringDiagConsumer quiet;
  std::shared_ptr<const SyntaxTree> tree;
  // A crash in Clang must not cost the report.
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] {
    if (std::unique_ptr<ASTUnit> unit = tooling::buildASTFromCodeWithArgs(
            file->text(), parseFlagsFor(path, module), path, "heapwarden",
            std::make_shared<PCHContainerOperations>(),
            tooling::getClangStripDependencyFileAdjuster(), {}, &quiet))
      tree = std::make_shared<SyntaxTree>(std::move(unit));
  });
  llvm::CrashRecoveryContext::Disable();
  return tree;
}

} // namespace

class SyntaxTree::Indexer : public RecursiveASTVisitor<Indexer> {
public:
  explicit Indexer(SyntaxTree &tree) : tree(tree) {}

  // The visitor finds these two by their names.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  bool dataTraverseStmtPre(Stmt *node) {
    if (tree.parents.try_emplace(node, open.back()).second)
      tree.allNodes.push_back(node);
    open.push_back(node);
    return true;
  }
  bool dataTraverseStmtPost(Stmt * /*node*/) {
    open.pop_back();
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  SyntaxTree &tree;
  std::vector<const Stmt *> open = {nullptr};
};

SyntaxTree::SyntaxTree(std::unique_ptr<ASTUnit> parsed) : unit(std::move(parsed)) {
  const SourceManager &sources = unit->getSourceManager();
  Indexer indexer(*this);
  for (Decl *decl : context().getTranslationUnitDecl()->decls())
    if (sources.isWrittenInMainFile(sources.getExpansionLoc(decl->getLocation())))
      indexer.TraverseDecl(decl);
}

SyntaxTree::~SyntaxTree() = default;

std::shared_ptr<const SyntaxTree> SyntaxTree::of(StringRef path, StringRef module) {
  static llvm::StringMap<std::shared_ptr<const SyntaxTree>> kept;
  if (const auto found = kept.find(path); found != kept.end())
    return found->second;
  if (kept.size() == maxTreesKept)
    kept.clear();
  return kept[path] = parse(path, module);
}

ASTContext &SyntaxTree::context() const { return unit->getASTContext(); }

std::vector<const Stmt *> SyntaxTree::nodesOn(unsigned line) const {
  const SourceManager &sources = unit->getSourceManager();
  std::vector<const Stmt *> found;
  for (const Stmt *node : allNodes) {
    const CharSourceRange range = sources.getExpansionRange(node->getSourceRange());
    if (range.isValid() && sources.isWrittenInMainFile(range.getBegin()) &&
        sources.getExpansionLineNumber(range.getBegin()) <= line &&
        line <= sources.getExpansionLineNumber(range.getEnd()))
      found.push_back(node);
  }
  return found;
}

} // namespace heapwarden::fix
