#include "tool/driver/compile/texts.h"

#include "tool/driver/compile/line_markers.h"
#include "tool/driver/plan/instrumentation.h"
#include "tool/driver/plan/obstacles.h"
#include "tool/driver/process/process.h"
#include "tool/rewrite/exemptions.h"
#include "tool/rewrite/rewriter.h"

#include "llvm/Support/MemoryBuffer.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

class TextMaker {
public:
  TextMaker(const WrapperOptions &options, const Steps &steps, std::optional<StringRef> input,
            Shortfalls &shortfalls)
      : options(options), steps(steps), compiler(steps.compiler()), command(steps.command()),
        input(input), shortfalls(shortfalls) {}

  Texts make() {
    texts.instrumentation = steps.instrumentation();
    Reason reason = whyNoText(command);
    if (!reason)
      reason = preprocessAll();
    if (reason)
      compileSources(*reason);
    else if (command.has(Role::ModuleSource) || llvm::any_of(texts.checked, [&](StringRef text) {
               return isModuleOrImportsHeader(command, text);
             }))
      compileModule();
    else
      rewriteAll();
    for (std::string &text : llvm::concat<std::string>(texts.checked, texts.unrewritten))
      respellLineMarkers(command, text);
    return std::move(texts);
  }

private:
  Outcome capture(const Words &words) const {
    return runProcess(words, {.input = input, .captureOutput = true, .captureErrors = true});
  }

  Outcome preprocess(const Argument &source) const {
    if (!source.isPreprocessed())
      return capture(steps.preprocess(source));
    if (source.isStandardInput())
      return {.output = input.value_or("").str()};
    const auto file = llvm::MemoryBuffer::getFile(source.value);
    return file ? Outcome{.output = (*file)->getBuffer().str()}
                : Outcome{.status = 1, .errors = file.getError().message()};
  }

  /// Returns why the texts cannot stand in for the sources, if they cannot.
  Reason preprocessAll() {
    for (const Argument *source : command.sources()) {
      Outcome text = preprocess(*source);
      texts.diagnostics += text.errors;
      if (text.status != 0)
        return "it cannot be preprocessed: " + firstError(text.errors).str();
      if (compiler.isClang() && !source->isPreprocessed() && hasMacroInPragma(text.output) &&
          !keepDefinitions(*source, text))
        return "a pragma names a macro, which needs Clang 21 or later";
      if (compiler.isClang() && texts.instrumentation == Instrumentation::Full &&
          hasPaddedSection(text.output))
        texts.instrumentation = Instrumentation::NoGlobals;
      if (mustHideInstrumentation() && !source->isPreprocessed())
        keepExemptions(*source, text.output);
      texts.checked.push_back(std::move(text.output));
    }
    return std::nullopt;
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

  void keepExemptions(const Argument &source, std::string &text) const {
    if (rewrite::mayHideExemptions(text))
      text = rewrite::withExemptions(steps.rewriteRequest(source, text),
                                     capture(steps.preprocessUnderAddress(source)).output);
  }

  void rewriteAll() {
    std::vector<std::string> unrewritten = texts.checked;
    bool changed = false;
    for (const auto &[source, text] : llvm::zip(command.sources(), texts.checked))
      changed |= rewriteInPlace(*source, text);
    // A precompiled header is made without the options for checked code, and Clang would refuse it.
    const bool hasPrecompiledHeader =
        compiler.isClang() && command.last({"-include", "-include-pch"});
    if (changed)
      texts.unrewritten = std::move(unrewritten);
    else if (texts.instrumentation == Instrumentation::None && !hasPrecompiledHeader)
      texts.checked.clear();
  }

  bool rewriteInPlace(const Argument &source, std::string &text) {
    if (source.isPreprocessed() && StringRef(text).contains("__heapwarden_"))
      return false;
    llvm::Expected<rewrite::Result> result =
        rewrite::insertHooks(steps.rewriteRequest(source, text));
    if (!result) {
      shortfalls.addFault(source.value + " is not rewritten: " + toString(result.takeError()));
      return false;
    }
    if (options.verbose)
      say(source.value + ": " + llvm::Twine(result->sitesFound) + " sites found, " +
          llvm::Twine(result->sitesReached) + " reached");
    for (const std::string &error : result->parseErrors)
      if (options.verbose)
        say("note: " + error);
    for (const std::string &shortfall : result->shortfalls)
      shortfalls.addLimit(shortfall);
    if (result->text.empty())
      return false;
    text = std::move(result->text);
    return true;
  }

  void compileSources(const std::string &reason) {
    texts.checked.clear();
    shortfalls.addLimit(command.subject() + " is not rewritten: " + reason);
    if (!mustHideInstrumentation())
      return;
    if (readsPipe(command))
      giveUpAccessChecks("a pipe can be read only once");
    else if (sourcesNoticeInstrumentation())
      giveUpAccessChecks("its code depends on __has_feature(address_sanitizer); "
                         "give the whole project -fsanitize=address");
  }

  /// A compiled module records the file that it came from, so the source is the better input.
  void compileModule() {
    shortfalls.addLimit(command.subject() +
                        " is not rewritten: it is a module or imports a header");
    if (!mustHideInstrumentation() || !sourcesNoticeInstrumentation())
      texts.checked.clear();
  }

  void giveUpAccessChecks(const llvm::Twine &reason) {
    texts.instrumentation = Instrumentation::None;
    shortfalls.addFault(command.subject() + " is built without access checks: " + reason);
  }

  /// Code that can tell that it is instrumented may change the layout of its types, and then
  /// clashes with the rest of the program. A preprocessed text cannot tell.
  bool mustHideInstrumentation() const {
    return texts.instrumentation != Instrumentation::None && !steps.userAskedForAddress();
  }

  bool sourcesNoticeInstrumentation() const {
    return steps.cannotHideInstrumentation() &&
           llvm::any_of(command.sources(), [&](const Argument *source) {
             return !source->isPreprocessed() &&
                    capture(steps.tokens(*source, Instrumentation::None)).output !=
                        capture(steps.tokens(*source, Instrumentation::Full)).output;
           });
  }

  const WrapperOptions &options;
  const Steps &steps;
  const Compiler &compiler;
  const CompilerCommand &command;
  const std::optional<StringRef> input;
  Shortfalls &shortfalls;
  Texts texts;
};

} // namespace

Texts prepareTexts(const WrapperOptions &options, const Steps &steps,
                   std::optional<StringRef> input, Shortfalls &shortfalls) {
  return TextMaker(options, steps, input, shortfalls).make();
}

} // namespace heapwarden::driver
