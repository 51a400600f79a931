#include "tool/driver/checked_build.h"

#include "tool/driver/messages.h"
#include "tool/driver/obstacles.h"
#include "tool/driver/process.h"
#include "tool/driver/scratch.h"
#include "tool/driver/steps.h"
#include "tool/rewrite/rewriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heapwarden {
namespace {

using llvm::StringRef;

/// Something that keeps sites from being rewritten.
struct Shortfall {
  std::string message;
  /// A fault of the tools rather than a property of the source, and so shown without --verbose.
  bool isFault = false;
};

StringRef firstError(StringRef diagnostics) {
  for (const StringRef line : llvm::split(diagnostics, '\n'))
    if (line.contains("error"))
      return line;
  return diagnostics.split('\n').first;
}

/// Whether the command may fail on a warning that only the original source provokes.
bool failsOnLostWarnings(const CompilerCommand &command) {
  constexpr StringRef lost[] = {"all", "misleading-indentation", "multistatement-macros",
                                "mismatched-new-delete", "free-nonheap-object"};
  bool onAll = false;
  for (const Argument &argument : command.arguments) {
    StringRef word = argument.words.front();
    if (word == "-Werror" || word == "-Wno-error")
      onAll = word == "-Werror";
    else if (word.consume_front("-Werror=") && llvm::is_contained(lost, word))
      return true;
  }
  return onAll;
}

class CheckedBuild {
public:
  CheckedBuild(const WrapperOptions &options, const Compiler &compiler,
               const CompilerCommand &command)
      : options(options), compiler(compiler), steps(compiler, command), command(steps.command()) {}

  llvm::Expected<int> run() {
    if (llvm::Error error = readStandardInput())
      return error;
    // GCC refuses to overwrite its input, but would not know the input once a text stands for it.
    if (llvm::any_of(command.sources(), [&](const Argument *source) {
          return llvm::sys::fs::equivalent(source->value, command.output());
        }))
      return show(steps.original()).status;
    if (const Reason reason = whyNotRewritable(command)) {
      leaveAsItIs(*reason);
      // The source may be a pipe, so it gets one compile only.
      return refuses() ? reportShortfalls() : finish(show(steps.build({})).status);
    }
    // No file exists while the rewriter runs, so a signal needs no care until this is done.
    prepareTexts();
    Scratch scratch;
    llvm::Expected<int> status = build(scratch);
    if (!status || *status != 0 || refuses())
      discardOutput();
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

  /// The compiler writes to the user's own stderr, and so chooses colours as it always does.
  Outcome show(const Words &words, bool withOutput = true) const {
    return runProcess(words, {.input = input, .captureOutput = !withOutput});
  }

  void leaveAsItIs(const llvm::Twine &reason) {
    texts.clear();
    const auto source = llvm::find_if(command.arguments, std::mem_fn(&Argument::isCompiled));
    shortfalls.push_back({(source->value + " is not rewritten: " + reason).str()});
  }

  Outcome preprocess(const Argument &source) const {
    if (!source.isPreprocessed())
      return capture(steps.preprocess(source));
    if (source.isStandardInput())
      return {.output = input.value_or("")};
    const auto file = llvm::MemoryBuffer::getFile(source.value);
    return file ? Outcome{.output = (*file)->getBuffer().str()}
                : Outcome{.status = 1, .errors = file.getError().message()};
  }

  /// Fills `texts`, unless the sources themselves are to be compiled.
  void prepareTexts() {
    // A precompiled header is made without the options for checked code, and Clang would refuse it.
    bool needsTexts = compiler.isClang() && command.last({"-include", "-include-pch"});
    for (const Argument *source : command.sources()) {
      Outcome text = preprocess(*source);
      compilerSpoke |= !text.isSilentSuccess();
      if (text.status != 0)
        return leaveAsItIs("it cannot be preprocessed: " + firstError(text.errors));
      if (usesModules(command, text.output))
        return leaveAsItIs("it uses modules");
      if (compiler.isClang() && !source->isPreprocessed() && hasMacroInPragma(text.output) &&
          !keepDefinitions(*source, text))
        return leaveAsItIs("a pragma names a macro, which needs Clang 21 or later");
      needsTexts |= rewriteInPlace(*source, text.output);
      texts.push_back(std::move(text.output));
    }
    if (!needsTexts)
      texts.clear();
  }

  /// From version 21 on, Clang applies the macros in a preprocessed text to its pragmas alone.
  bool keepDefinitions(const Argument &source, Outcome &text) const {
    constexpr unsigned firstVersion = 21;
    if (compiler.version < firstVersion)
      return false;
    Words words = steps.preprocess(source);
    words.emplace_back("-dD");
    text = capture(words);
    return text.status == 0;
  }

  bool rewriteInPlace(const Argument &source, std::string &text) {
    if (source.isPreprocessed() && StringRef(text).contains("__heapwarden_"))
      return false;
    llvm::Expected<RewriteResult> result =
        rewrite(steps.rewriteRequest(source, text, options.bounds));
    if (!result) {
      shortfalls.push_back(
          {source.value + " is not rewritten: " + toString(result.takeError()), true});
      return false;
    }
    if (options.verbose)
      say(source.value + ": " + llvm::Twine(result->sitesFound) + " sites found, " +
          llvm::Twine(result->sitesFound - result->missedSites.size()) + " reached");
    for (const std::string &site : result->missedSites)
      shortfalls.push_back({site + ": this site was not reached"});
    if (result->text.empty())
      return false;
    text = std::move(result->text);
    return true;
  }

  /// Warnings differ once macros are expanded and hooks inserted. So the checked compile is never
  /// heard: when it has anything to say, the original command speaks instead.
  llvm::Expected<int> build(Scratch &scratch) {
    Words files;
    for (const auto &[source, text] : llvm::zip(command.sources(), texts)) {
      llvm::Expected<std::string> file = scratch.write(steps.textName(*source), text);
      if (!file)
        return file.takeError();
      files.push_back(std::move(*file));
    }
    Words checked = steps.build(files);

    const bool originalFirst = steps.needsOriginalSideFiles();
    if (originalFirst) {
      if (const Outcome original = show(steps.original(), false); original.status != 0)
        return original.status;
      wroteOutput = true;
      discardOutput();
    }
    checked.emplace_back(originalFirst ? "-w" : "-Wno-error");
    Outcome outcome = capture(checked);
    wroteOutput |= outcome.status == 0;
    if (!originalFirst) {
      llvm::Expected<int> status =
          hearOriginal(scratch, compilerSpoke || !outcome.isSilentSuccess());
      if (!status || *status != 0)
        return status;
    }
    if (outcome.status != 0 && outcome.signal == 0) {
      checked.back() = "-w";
      outcome = capture(checked);
    }
    if (outcome.status != 0 && outcome.signal == 0)
      outcome = buildUnrewritten(outcome);
    wroteOutput |= outcome.status == 0;
    if (outcome.status != 0)
      llvm::errs() << outcome.errors;
    llvm::outs() << outcome.output;
    return outcome.status;
  }

  /// The original command's status, if there is reason to think that it has something to say.
  llvm::Expected<int> hearOriginal(Scratch &scratch, bool anyStepSpoke) const {
    if (!anyStepSpoke && (texts.empty() || !failsOnLostWarnings(command)))
      return 0;
    llvm::Expected<std::string> aside = scratch.pathLike(command.output());
    if (!aside)
      return aside.takeError();
    if (!anyStepSpoke && capture(steps.originalSyntax(*aside)).status == 0)
      return 0;
    return show(steps.originalInto(*aside), false).status;
  }

  Outcome buildUnrewritten(const Outcome &failure) {
    leaveAsItIs("the checked text does not compile: " + firstError(failure.errors));
    shortfalls.back().isFault = true;
    Outcome outcome;
    for (Words words : {steps.build({}), steps.original()}) {
      words.emplace_back("-w");
      outcome = capture(words);
      if (outcome.status == 0)
        break;
    }
    return outcome;
  }

  void discardOutput() const {
    if (wroteOutput && llvm::sys::fs::is_regular_file(command.output()))
      std::ignore = llvm::sys::fs::remove(command.output());
  }

  bool refuses() const { return options.strict && !shortfalls.empty(); }

  /// A source with errors of its own gets the compiler's words alone.
  int finish(int status) const { return status != 0 ? status : reportShortfalls(); }

  int reportShortfalls() const {
    for (const Shortfall &shortfall : shortfalls) {
      if (options.strict)
        fail(shortfall.message + " [--strict]");
      else if (options.verbose || shortfall.isFault)
        say("note: " + shortfall.message);
    }
    return refuses() ? refusedStatus : 0;
  }

  const WrapperOptions &options;
  const Compiler &compiler;
  const Steps steps;
  const CompilerCommand &command;
  std::optional<std::string> input;
  /// What to compile in place of each source.
  std::vector<std::string> texts;
  std::vector<Shortfall> shortfalls;
  bool compilerSpoke = false;
  bool wroteOutput = false;
};

} // namespace

int buildChecked(const WrapperOptions &options, const Compiler &compiler,
                 const CompilerCommand &command) {
  llvm::Expected<int> status = CheckedBuild(options, compiler, command).run();
  return status ? *status : fail(toString(status.takeError()));
}

} // namespace heapwarden
