#include "tool/driver/compile/wrap.h"

#include "tool/driver/compile/checked_build.h"
#include "tool/driver/plan/obstacles.h"
#include "tool/driver/plan/runtime_link.h"
#include "tool/driver/plan/steps.h"
#include "tool/driver/process/messages.h"
#include "tool/driver/process/process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// Set for the compiler, which may be a script that calls heapwarden again.
constexpr const char *nestingVariable = "HEAPWARDEN_WRAPPING";

/// A probe gets the runtime only if it links a library that was built checked, and so needs it.
int runProbe(const Invocation &invocation, CompilerCommand &command) {
  if (command.stage != Stage::Link || llvm::any_of(command.arguments, [](const Argument &argument) {
        return argument.isStandardInput();
      }))
    return replaceProcess(invocation.bare());
  const Outcome outcome = runProcess(invocation.bare(), {.captureErrors = true});
  const StringRef errors = outcome.errors;
  if (outcome.status != 0 && (errors.contains("__heapwarden_") || errors.contains("__asan_"))) {
    const Compiler compiler = identifyCompiler(invocation.program);
    command.link = askAboutLink(compiler, command);
    return replaceProcess(Steps(compiler, command, invocation.options.mode).original());
  }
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
    worst = std::max(worst,
                     part.hasCode()
                         ? buildChecked(options, compiler, part)
                         : runProcess(Steps(compiler, part, options.mode).original(), {}).status);
  return worst;
}

} // namespace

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
  command.link = askAboutLink(compiler, command);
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

  if (makesCode && command.hasCode())
    return buildEachOutput(invocation.options, compiler, command);
  const Steps steps(compiler, command, invocation.options.mode);
  if (steps.optimisesAtLink())
    return buildChecked(invocation.options, compiler, command);
  return replaceProcess(steps.build({}, steps.instrumentation()));
}

} // namespace heapwarden::driver
