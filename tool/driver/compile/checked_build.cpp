#include "tool/driver/compile/checked_build.h"

#include "tool/driver/compile/texts.h"
#include "tool/driver/compile/warnings.h"
#include "tool/driver/plan/instrumentation.h"
#include "tool/driver/plan/obstacles.h"
#include "tool/driver/process/process.h"
#include "tool/driver/process/scratch.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heapwarden::driver {
namespace {

class CheckedBuild {
public:
  CheckedBuild(const WrapperOptions &options, const Compiler &compiler,
               const CompilerCommand &command)
      : options(options), steps(compiler, command, options.mode), command(steps.command()),
        shortfalls(options) {}

  llvm::Expected<int> run() {
    if (llvm::Error error = readStandardInput())
      return error;
    // GCC refuses to overwrite its input, but would not know the input once a text stands for it.
    if (llvm::any_of(command.sources(), [&](const Argument *source) {
          return llvm::sys::fs::equivalent(source->value, command.output());
        }))
      return show(steps.original()).status;
    // No file exists while the rewriter runs, so a signal needs no care until this is done.
    texts = prepareTexts(options, steps, input, shortfalls);
    if (readsPipe(command)) // It gets one compile only.
      return finish(shortfalls.refuseBuild() ? 0
                                             : show(steps.build({}, texts.instrumentation)).status);
    Scratch scratch;
    llvm::Expected<int> status = build(scratch);
    if (!status || *status != 0 || shortfalls.refuseBuild())
      discardOutput();
    else if (llvm::Error error = polishOutput())
      return error;
    return status ? finish(*status) : std::move(status);
  }

private:
  llvm::Error readStandardInput() {
    if (llvm::none_of(command.arguments, std::mem_fn(&Argument::isStandardInput)))
      return llvm::Error::success();
    auto buffer = llvm::MemoryBuffer::getSTDIN();
    if (!buffer)
      return llvm::createFileError("standard input", buffer.getError());
    input = (*buffer)->getBuffer().str();
    return llvm::Error::success();
  }

  Outcome capture(const Words &words) const {
    return runProcess(words, {.input = input, .captureOutput = true, .captureErrors = true});
  }

  /// Compiles into the real output.
  Outcome attempt(Words words, const char *warningOption) {
    words.emplace_back(warningOption);
    Outcome outcome = capture(words);
    wroteOutput |= outcome.status == 0;
    return outcome;
  }

  /// The compiler writes to the user's own stderr, and so chooses colours as it always does.
  Outcome show(const Words &words, bool withOutput = true) const {
    return runProcess(words, {.input = input, .captureOutput = !withOutput});
  }

  llvm::Expected<Words> writeFiles(Scratch &scratch, llvm::ArrayRef<std::string> contents) const {
    Words files;
    for (const auto &[source, text] : llvm::zip(command.sources(), contents)) {
      llvm::Expected<std::string> file = scratch.write(steps.textName(*source), text);
      if (!file)
        return file.takeError();
      files.push_back(std::move(*file));
    }
    return files;
  }

  /// The checked compile is never heard: when it has anything to say, the original command speaks
  /// instead.
  llvm::Expected<int> build(Scratch &scratch) {
    llvm::Expected<Words> files = writeFiles(scratch, texts.checked);
    if (!files)
      return files.takeError();
    const Words checked = steps.build(*files, texts.instrumentation);

    const bool originalFirst = steps.needsOriginalSideFiles();
    if (originalFirst) {
      if (const Outcome original = show(steps.original(), false); original.status != 0)
        return original.status;
      wroteOutput = true;
      discardOutput();
    }
    Words shortened = checked;
    if (texts.instrumentation != Instrumentation::None)
      append(shortened, shorteningOptions(steps.compiler(), command, texts.checked));
    Outcome outcome = attempt(shortened, originalFirst ? "-w" : "-Wno-error");
    if (!originalFirst) {
      llvm::Expected<int> status = hearOriginal(scratch, outcome);
      if (!status || *status != 0)
        return status;
    }
    if (outcome.isRejection() && (!originalFirst || shortened != checked))
      outcome = attempt(checked, "-w");
    if (outcome.isRejection())
      if (llvm::Error error = buildWithFewerChecks(scratch, *files, outcome))
        return error;
    if (outcome.status != 0)
      llvm::errs() << outcome.errors;
    llvm::outs() << outcome.output;
    return outcome.status;
  }

  /// The original command's status, if there is reason to think that it has something to say.
  llvm::Expected<int> hearOriginal(Scratch &scratch, const Outcome &checked) const {
    const std::string said = texts.diagnostics + checked.errors;
    const bool wasSilent = checked.status == 0 && said.empty();
    if (wasSilent && (texts.checked.empty() || !failsOnLostWarnings(command)))
      return 0;
    llvm::Expected<std::string> aside = scratch.pathLike(command.output());
    if (!aside)
      return aside.takeError();
    if (wasSilent && capture(steps.originalSyntax(*aside)).status == 0)
      return 0;
    const bool parseIsEnough = checked.status == 0 && !texts.checked.empty() &&
                               areFrontEndWarnings(steps.compiler().family, said);
    return show(parseIsEnough ? steps.originalSyntax(*aside) : steps.originalInto(*aside), false)
        .status;
  }

  /// The original command works, and the checked one ended in `outcome`. Gives up the hooks, the
  /// access checks, or both.
  llvm::Error buildWithFewerChecks(Scratch &scratch, const Words &rewritten, Outcome &outcome) {
    llvm::Expected<Words> unrewritten = writeFiles(scratch, texts.unrewritten);
    if (!unrewritten)
      return unrewritten.takeError();
    const bool hasText = !rewritten.empty();
    const bool isInstrumented = texts.instrumentation != Instrumentation::None;
    const struct {
      bool applies;
      Words words;
      bool losesHooks;
      bool losesAccessChecks;
    } fallbacks[] = {{isInstrumented && !unrewritten->empty(),
                      steps.build(*unrewritten, texts.instrumentation), true, false},
                     {isInstrumented, steps.build(rewritten, Instrumentation::None), false, true},
                     {hasText, steps.build({}, Instrumentation::None), true, isInstrumented},
                     {true, steps.original(), hasText, isInstrumented}};

    const std::string cause = firstError(outcome.errors).str();
    for (const auto &fallback : fallbacks) {
      if (!fallback.applies || (outcome = attempt(fallback.words, "-w")).status != 0)
        continue;
      if (fallback.losesHooks)
        shortfalls.addFault(command.subject() +
                            " is not rewritten: the checked text does not compile: " + cause);
      if (fallback.losesAccessChecks)
        shortfalls.addFault(command.subject() +
                            " is built without access checks, since it fails with them: " + cause);
      break;
    }
    return llvm::Error::success();
  }

  llvm::Error polishOutput() const {
    if (command.stage != Stage::Object || steps.compiler().isClang() ||
        texts.instrumentation == Instrumentation::None)
      return llvm::Error::success();
    return hideOdrIndicators(command.output());
  }

  void discardOutput() const {
    if (wroteOutput && llvm::sys::fs::is_regular_file(command.output()))
      std::ignore = llvm::sys::fs::remove(command.output());
  }

  /// A source with errors of its own gets the compiler's words alone.
  int finish(int status) const { return status != 0 ? status : shortfalls.report(); }

  const WrapperOptions &options;
  const Steps steps;
  const CompilerCommand &command;
  Shortfalls shortfalls;
  std::optional<std::string> input;
  Texts texts;
  bool wroteOutput = false;
};

} // namespace

int buildChecked(const WrapperOptions &options, const Compiler &compiler,
                 const CompilerCommand &command) {
  llvm::Expected<int> status = CheckedBuild(options, compiler, command).run();
  return status ? *status : fail(toString(status.takeError()));
}

} // namespace heapwarden::driver
