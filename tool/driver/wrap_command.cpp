// Decides what becomes of a compiler command: left alone, linked with the runtime, or rewritten.
#include "tool/driver/checked_build.h"
#include "tool/driver/commands.h"
#include "tool/driver/messages.h"
#include "tool/driver/obstacles.h"
#include "tool/driver/process.h"
#include "tool/driver/runtime_link.h"
#include "tool/driver/steps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

namespace heapwarden {
namespace {

using llvm::StringRef;

/// Set for the compiler, which may be a script that calls heapwarden again.
constexpr const char *nestingVariable = "HEAPWARDEN_WRAPPING";

/// A probe gets the runtime only if it links a library that was built checked, and so needs it.
int runProbe(const Invocation &invocation, const CompilerCommand &command) {
  if (command.stage != Stage::Link || llvm::any_of(command.arguments, [](const Argument &argument) {
        return argument.isStandardInput();
      }))
    return replaceProcess(invocation.bare());
  const Outcome outcome = runProcess(invocation.bare(), {.captureErrors = true});
  if (outcome.status != 0 && StringRef(outcome.errors).contains("__heapwarden_"))
    return replaceProcess(Steps(identifyCompiler(invocation.program), command).original());
  llvm::errs() << outcome.errors;
  return outcome.status;
}

/// Says that an output goes unchecked. Returns whether it may be built all the same.
bool admitUnchecked(const WrapperOptions &options, const CompilerCommand &command,
                    const std::string &reason) {
  const std::string message = command.output() + " will not be checked: " + reason;
  say(options.strict ? "error: " + message + " [--strict]" : "warning: " + message);
  return !options.strict;
}

int buildEachOutput(const WrapperOptions &options, const Compiler &compiler,
                    const CompilerCommand &command) {
  int worst = 0;
  for (const CompilerCommand &part : splitByOutput(command))
    worst = std::max(worst, part.has(Role::Source) || part.has(Role::ModuleSource)
                                ? buildChecked(options, compiler, part)
                                : runProcess(Steps(compiler, part).original(), {}).status);
  return worst;
}

int wrap(const Invocation &invocation) {
  if (std::getenv(nestingVariable) || !llvm::sys::findProgramByName(invocation.program.back()))
    return replaceProcess(invocation.bare());
  setenv(nestingVariable, "1", /*replace=*/1);

  llvm::Expected<Words> words = expandResponseFiles(invocation.words);
  if (!words)
    return fail(toString(words.takeError()));
  CompilerCommand command = parseCompilerCommand(*words, /*cxxDriver=*/false);
  if (command.stage == Stage::Query)
    return replaceProcess(invocation.bare());
  if (isConfigureProbe(command))
    return runProbe(invocation, command);

  const Compiler compiler = identifyCompiler(invocation.program);
  if (compiler.isCxxDriver)
    command = parseCompilerCommand(*words, /*cxxDriver=*/true);
  const bool makesCode = command.stage >= Stage::Assembly;
  if (const Reason reason = whyUncheckable(compiler, command))
    return !makesCode || admitUnchecked(invocation.options, command, *reason)
               ? replaceProcess(invocation.bare())
               : refusedStatus;
  if (linkKind(command) == LinkKind::Freestanding) {
    if (invocation.options.verbose)
      say("note: " + command.output() +
          " is linked without the C library, and has no heap to check");
    return replaceProcess(invocation.bare());
  }
  // The objects may hold hooks already, so the runtime is linked even then.
  if (const Reason reason = rivalAllocator(command);
      reason && command.stage == Stage::Link &&
      !admitUnchecked(invocation.options, command, *reason))
    return refusedStatus;

  if (makesCode && (command.has(Role::Source) || command.has(Role::ModuleSource)))
    return buildEachOutput(invocation.options, compiler, command);
  return replaceProcess(Steps(compiler, command).build({}));
}

} // namespace

int wrapCommand(llvm::ArrayRef<const char *> args) {
  llvm::Expected<Invocation> invocation = parseInvocation(Words(args.begin(), args.end()));
  if (!invocation)
    return fail(toString(invocation.takeError()) + "; see 'heapwarden --help'");
  return wrap(*invocation);
}

} // namespace heapwarden
