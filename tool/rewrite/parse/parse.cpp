#include "tool/rewrite/parse/parse.h"

#include "tool/rewrite/parse/front_end.h"
#include "tool/rewrite/parse/gcc_shims.h"
#include "tool/rewrite/parse/locator.h"
#include "tool/rewrite/parse/slice.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/CrashRecoveryContext.h"

#include <csignal>
#include <sys/resource.h>

using namespace clang;

namespace heapwarden::rewrite {
namespace {

using TreeUser = llvm::function_ref<void(ASTContext &)>;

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
    const TokenIndex last = Locator(unit.tokens, function->getASTContext().getSourceManager())
                                .at(function->getEndLoc());
    return last != 0 && !unit.needsParse({last, definitionEnd(unit.tokens, last)});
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

/// Keeps the errors in the user's own files. Those in system headers come from GCC's dialect, and
/// matter only where they lead to one in the user's code or to a lost site.
class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(const Tokens &tokens) : tokens(tokens) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error || !diagnostic.hasSourceManager())
      return;
    const TokenIndex token =
        Locator(tokens, diagnostic.getSourceManager()).at(diagnostic.getLocation());
    if (token == 0 || tokens.isSystem(token))
      return;
    SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    errors.push_back({token, message.str().str()});
  }

  std::vector<ParseError> errors;

private:
  const Tokens &tokens;
};

std::vector<ParseError> runClang(const Unit &unit, Extent extent, TreeUser use) {
  const Tokens &tokens = unit.tokens;
  std::string copy = tokens.text().str();
  // Under -g3 the text holds its #define lines, which must not apply a second time. One number
  // stands for the list that an #embed gives.
  for (const Directive &directive : tokens.directives())
    if (!directive.isPragma)
      overwrite(copy, directive.begin, directive.end,
                tokens.text().substr(directive.begin).starts_with("#embed") ? "0" : "");
  const std::string shims = unit.dialect.forClang ? "" : shimGcc(unit, copy);
  if (extent == Extent::Slice)
    for (const TokenRange range : unneededDeclarations(unit))
      overwrite(copy, tokens.offset(range.first), tokens.endOffset(range.last));

  ErrorCollector collector(tokens);
  runFrontEnd(std::make_unique<Action>(unit, shims, use), unit.dialect,
              MemoryFile{"/heapwarden-input", copy}, collector);
  return std::move(collector.errors);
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

llvm::Expected<std::vector<ParseError>> parse(const Unit &unit, Extent extent, TreeUser use) {
  bool parsed = false;
  std::vector<ParseError> errors;
  std::vector<char> handlerStack(size_t{64} << 10);
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafelyOnThread(
      [&] {
        handleFaultsOn(handlerStack);
        errors = runClang(unit, extent, [&](ASTContext &context) {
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
  return errors;
}

} // namespace heapwarden::rewrite
