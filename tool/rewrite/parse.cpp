#include "tool/rewrite/parse.h"

#include "tool/rewrite/ast_walk.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <csignal>
#include <sys/resource.h>

using namespace clang;

namespace heapwarden {
namespace {

using TreeUser = llvm::function_ref<void(ASTContext &)>;

constexpr StringRef inputName = "/heapwarden-input";

/// GCC accepts nesting that takes Clang far more than the usual stack. Under a limit on memory it
/// is smaller, since LLVM ends the process if it cannot start a thread.
unsigned parserStackBytes() {
  rlim_t bytes = rlim_t{128} << 20;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, limit.rlim_cur / 16);
  return bytes;
}

/// The last token of a function's definition, from the last token of its declarator.
TokenIndex definitionEnd(const Tokens &tokens, TokenIndex declaratorEnd) {
  TokenIndex index = declaratorEnd + 1;
  while (index < tokens.end()) {
    const bool isBraces = tokens.is(index, tok::l_brace);
    index = tokens.skip(index);
    // Braces may also initialise a member, or be followed by a handler.
    if (isBraces &&
        !tokens.is(index, tok::comma, tok::l_brace, tok::ellipsis, tok::ampamp, tok::pipepipe) &&
        !tokens.isWord(index, {"catch"}))
      break;
  }
  return index - 1;
}

class Consumer : public ASTConsumer {
public:
  Consumer(const Unit &unit, TreeUser use) : unit(unit), use(use) {}

  bool shouldSkipFunctionBody(Decl *function) override {
    const TokenIndex last =
        Locator(unit.tokens, function->getASTContext()).at(function->getEndLoc());
    return last != 0 && !unit.candidates.needParse({last, definitionEnd(unit.tokens, last)});
  }
  void HandleTranslationUnit(ASTContext &context) override { use(context); }

private:
  const Unit &unit;
  TreeUser use;
};

class Action : public ASTFrontendAction {
public:
  Action(const Unit &unit, StringRef shims, TreeUser use) : unit(unit), shims(shims), use(use) {}

  bool BeginInvocation(CompilerInstance &compiler) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    // The process is short-lived, and tearing the tree down is a tenth of the parse.
    compiler.getFrontendOpts().DisableFree = true;
    // After a fatal error Clang instantiates no more templates.
    compiler.getDiagnostics().setFatalsAsError(true);
    return true;
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    // No macro is predefined, because the text has been preprocessed.
    compiler.getPreprocessor().setPredefines(shims.str());
    return std::make_unique<Consumer>(unit, use);
  }
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

private:
  const Unit &unit;
  StringRef shims;
  TreeUser use;
};

std::vector<std::string> commandLine(const Dialect &dialect) {
  const LangStandard &standard = LangStandard::getLangStandardForKind(dialect.standard);
  std::vector<std::string> command{"heapwarden",
                                   "-cc1",
                                   "-triple=x86_64-pc-linux-gnu",
                                   "-fsyntax-only",
                                   "-w",
                                   "-undef",
                                   "-nostdsysteminc",
                                   "-nobuiltininc",
                                   "-fno-caret-diagnostics",
                                   "-fno-spell-checking",
                                   "-fbracket-depth",
                                   "4096",
                                   std::string("-std=") + standard.getName()};
  if (dialect.isCxx)
    command.insert(command.end(), {"-fcxx-exceptions", "-fexceptions", "-fno-access-control"});
  llvm::append_range(command, dialect.parseFlags);
  command.insert(command.end(), {"-x", dialect.isCxx ? "c++" : "c", inputName.str()});
  return command;
}

void runClang(const Unit &unit, Extent extent, TreeUser use) {
  const ParseText input = makeParseText(unit, extent);

  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile(inputName, 0, llvm::MemoryBuffer::getMemBuffer(input.text));
  auto manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), files);
  tooling::ToolInvocation invocation(
      commandLine(unit.dialect), std::make_unique<Action>(unit, input.shims, use), manager.get());
  IgnoringDiagConsumer quiet;
  invocation.setDiagnosticConsumer(&quiet);
  invocation.run();
}

/// Moves the crash handler to a stack of its own, so that it also catches a stack overflow.
void handleFaultsOn(llvm::MutableArrayRef<char> memory) {
  const stack_t stack{memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
}

} // namespace

llvm::Error parse(const Unit &unit, Extent extent, TreeUser use) {
  bool parsed = false;
  std::vector<char> handlerStack(size_t{64} << 10);
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafelyOnThread(
      [&] {
        handleFaultsOn(handlerStack);
        runClang(unit, extent, [&](ASTContext &context) {
          use(context);
          parsed = true;
        });
      },
      parserStackBytes());
  llvm::CrashRecoveryContext::Disable();
  if (!survived)
    return llvm::createStringError("Clang crashed while parsing it");
  if (!parsed)
    return llvm::createStringError("Clang cannot parse it with these options");
  return llvm::Error::success();
}

} // namespace heapwarden
