// Fuzzes the parser of compiler commands, and everything that is derived from a parsed command.
#include "tool/driver/command/invocation.h"
#include "tool/driver/compile/warnings.h"
#include "tool/driver/plan/instrumentation.h"
#include "tool/driver/plan/obstacles.h"
#include "tool/driver/plan/steps.h"

#include "llvm/ADT/StringExtras.h"

using namespace heapwarden::driver;

namespace {

void require(bool condition) {
  if (!condition)
    std::abort();
}

void deriveSteps(const Compiler &compiler, const CompilerCommand &command) {
  const Steps steps(compiler, command, Mode::Default);
  Words texts;
  for (const Argument *source : steps.command().sources()) {
    require(steps.preprocess(*source).back() == source->value);
    texts.push_back("text " + std::to_string(texts.size()));
  }
  const Words build = steps.build(texts, steps.instrumentation());
  if (command.stage >= Stage::Assembly)
    for (const std::string &text : texts)
      require(llvm::is_contained(build, text));
  require(steps.originalInto("aside").back() == "aside");
  require(steps.originalSyntax("aside").front() == compiler.program.front());
  require(!command.output().empty() || command.has(Role::Output));
}

} // namespace

/// The input holds one word a line.
extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const llvm::StringRef input(data, size);
  if (input.contains('\0')) // No argument can.
    return -1;
  Words words;
  for (const llvm::StringRef word : llvm::split(input, '\n'))
    words.push_back(word.str());
  llvm::consumeError(parseInvocation(words).takeError());

  const Compiler compiler{.program = {"cc"},
                          .family = size % 2 == 0 ? Family::Gcc : Family::Clang,
                          .version = 20,
                          .target = "",
                          .isCxxDriver = size % 3 == 0};
  const CompilerCommand command = parseCompilerCommand(words, compiler.isCxxDriver);
  require(llvm::is_contained(words, "--") || command.without({}) == words);
  isConfigureProbe(command);
  whyUncheckable(compiler, command);
  rivalAllocator(command);
  hasMacroInPragma(input);
  hasPaddedSection(input);
  areFrontEndWarnings(compiler.family, input);
  isModuleOrImportsHeader(command, input);
  if (command.stage != Stage::Query)
    for (const CompilerCommand &part : splitByOutput(command))
      deriveSteps(compiler, part);
  return 0;
}
