#include "tool/driver/plan/steps.h"

#include "tool/driver/plan/code_options.h"
#include "tool/driver/plan/instrumentation.h"
#include "tool/driver/plan/obstacles.h"
#include "tool/driver/plan/runtime_link.h"
#include "tool/driver/process/default_standard.h"
#include "tool/support/installation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// Libraries such as Abseil change their layout under this macro, and then clash with their
/// installed copies.
constexpr const char *hideAddressMacro = "-U__SANITIZE_ADDRESS__";

const char *textLanguage(const Argument &source) {
  if (source.role == Role::ModuleSource) // -x has no name for this, but the suffix tells.
    return "none";
  return source.isCxx() ? "c++-cpp-output" : "cpp-output";
}

bool writesDepfile(const CompilerCommand &command) { return command.last({"-MD", "-MMD"}); }

/// Without -o, Clang before 22 writes a compiled module beside its input, which a text has moved.
Words moduleOutputOptions(const Compiler &compiler, const CompilerCommand &command) {
  constexpr unsigned firstToUseWorkingFolder = 22;
  if (compiler.version >= firstToUseWorkingFolder || !command.last({"-fmodule-output"}) ||
      command.last({"-fmodule-output=", "-o"}))
    return {};
  llvm::SmallString<128> path(command.subject());
  llvm::sys::path::replace_extension(path, "pcm");
  return {"-fmodule-output=" + path.str().str()};
}

} // namespace

Steps::Steps(const Compiler &compiler, CompilerCommand command, Mode mode)
    : tool(compiler), base(std::move(command)), mode(mode),
      sanitizers(takeOverSanitizers(compiler, base)) {
  // The folder holds nothing else and is searched last, so it changes no depfile.
  if (llvm::any_of(base.arguments, std::mem_fn(&Argument::needsPreprocessing)))
    base.arguments.push_back({.role = Role::Preprocessor,
                              .words = {"-DHEAPWARDEN_CHECKED=1", "-idirafter",
                                        installedPath("lib/heapwarden/include")}});
  if (sanitizers.address || mode != Mode::Light)
    leaveComparisonsToRuntime(compiler, base);
  addRuntime(compiler, base, sanitizers.address ? Mode::Default : mode);
}

Instrumentation Steps::instrumentation() const {
  const bool byDefault = mode != Mode::Light && !sanitizers.refusesAddress && !isFreestanding(base);
  return sanitizers.address || byDefault ? Instrumentation::Full : Instrumentation::None;
}

bool Steps::cannotHideInstrumentation() const {
  constexpr unsigned firstGccWithHasFeature = 14;
  return tool.isClang() || tool.version >= firstGccWithHasFeature;
}

bool Steps::optimisesAtLink() const {
  return base.stage == Stage::Link && !tool.isClang() && base.last({"-flto", "-flto="});
}

Words Steps::originalWithout(std::initializer_list<Role> roles, Stage stage) const {
  Words words = tool.program;
  append(words, base.without(roles));
  if (!tool.isClang() || base.hasCode() || base.has(Role::Header))
    append(words, sanitizerMacroOptions(tool, sanitizers, stage));
  return words;
}

Words Steps::original() const { return originalWithout({}, base.stage); }

Words Steps::originalInto(const std::string &output) const {
  Words words = originalWithout({Role::Output, Role::Depfile}, base.stage);
  append(words, {"-o", output});
  return words;
}

Words Steps::originalSyntax(const std::string &output) const {
  Words words = originalWithout(
      {Role::Output, Role::Depfile, Role::StageFlag, Role::LinkerInput, Role::Linker},
      Stage::Syntax);
  append(words, {"-fsyntax-only", "-o", output});
  if (tool.isClang())
    words.emplace_back("-Qunused-arguments");
  return words;
}

bool Steps::needsOriginalSideFiles() const {
  // Without -o, the name of a link's depfile differs between compilers and their versions.
  return base.has(Role::SideFile) ||
         (base.stage == Stage::Link && writesDepfile(base) && !base.has(Role::Output));
}

Words Steps::depfileOptions(const Argument &source) const {
  Words words;
  bool throughPreprocessor = false;
  for (const Argument &argument : base.arguments)
    if (argument.role == Role::Depfile) {
      append(words, argument.words);
      throughPreprocessor |= argument.name == "-Wp,";
    }
  // The compiler derives these two names from -o, which means something else under -E.
  const Argument *output = base.last({"-o"});
  if (writesDepfile(base) && !base.last({"-MF"})) {
    llvm::SmallString<128> depfile(output ? StringRef(output->value)
                                          : llvm::sys::path::filename(source.value));
    llvm::sys::path::replace_extension(depfile, "d");
    append(words, {"-MF", depfile.str().str()});
  }
  // Clang takes -Wp,-MD,FILE for -MD -MF FILE, while GCC leaves the target to the preprocessor.
  if ((writesDepfile(base) || (throughPreprocessor && tool.isClang())) && output &&
      !base.last({"-MT", "-MQ"}))
    append(words, {"-MQ", output->value});
  return words;
}

void Steps::addPreprocessing(Words &words, const Argument &source) const {
  append(words, sanitizerMacroOptions(tool, sanitizers, Stage::Preprocess));
  if (tool.isClang() && base.stage == Stage::Link)
    words.emplace_back("-Qunused-arguments");
  // After any -x, even "none", g++ takes a .c file for C.
  if (source.forcedLanguage != "none")
    append(words, {"-x", source.forcedLanguage});
  append(words, {"-E", source.value});
}

Words Steps::preprocess(const Argument &source) const {
  Words words{tool.program.back()};
  append(words, dialect());
  if (!needsOriginalSideFiles())
    append(words, depfileOptions(source));
  addPreprocessing(words, source);
  return words;
}

Words Steps::preprocessUnderAddress(const Argument &source) const {
  Words words{tool.program.back()};
  append(words, dialect());
  append(words, sanitizerMacroOptions(tool, {.address = true}, Stage::Preprocess));
  addPreprocessing(words, source);
  return words;
}

Words Steps::tokens(const Argument &source, Instrumentation instrumentation) const {
  Words words{tool.program.back()};
  if (instrumentation != Instrumentation::None) {
    append(words, sanitizerMacroOptions(tool, {.address = true}, Stage::Preprocess));
    words.emplace_back(hideAddressMacro);
  }
  append(words, dialect());
  append(words, {"-P", "-w", "-D__TIME__=\"\""});
  addPreprocessing(words, source);
  return words;
}

rewrite::Request Steps::rewriteRequest(const Argument &source, StringRef text) const {
  Words flags = dialect();
  // A -std for the other language, which GCC ignores, leaves the default in force.
  const Argument *standard = base.last({"-std="});
  if (!standard || StringRef(standard->value).contains("++") != source.isCxx())
    flags.insert(flags.begin(), defaultStandardOption(tool, source.isCxx()));
  return {.text = text,
          .isCxx = source.isCxx(),
          .forClang = tool.isClang(),
          .flags = std::move(flags),
          .bounds = mode == Mode::Bounds};
}

Words Steps::dialect() const {
  Words words;
  for (const Argument &argument : base.arguments)
    if (argument.role == Role::General || argument.role == Role::Preprocessor)
      append(words, argument.words);
  return words;
}

std::string Steps::textName(const Argument &source) const {
  // GCC names its dump files after the whole name. Clang takes the name for debug information from
  // the first line marker only if the suffix says that the file is preprocessed.
  if (!tool.isClang())
    return source.value;
  const char *cxxSuffix = source.role == Role::ModuleSource ? ".iim" : ".ii";
  return llvm::sys::path::stem(source.value).str() + (source.isCxx() ? cxxSuffix : ".i");
}

void Steps::addArguments(Words &words, llvm::ArrayRef<std::string> texts,
                         bool keepsPreprocessor) const {
  const bool replacesSources = !texts.empty();
  for (const Argument &argument : base.arguments) {
    const bool onlyForSources = argument.role == Role::Preprocessor ||
                                argument.role == Role::Depfile || argument.role == Role::TextShape;
    if (replacesSources && argument.isSource()) {
      append(words, {"-x", textLanguage(argument), texts.front()});
      texts = texts.drop_front();
      // GCC warns of a -x that no input follows.
      if (base.stage == Stage::Link &&
          std::any_of(&argument + 1, base.arguments.data() + base.arguments.size(),
                      [](const Argument &later) { return later.role <= Role::LinkerInput; }))
        append(words, {"-x", argument.forcedLanguage});
    } else if ((keepsPreprocessor || !onlyForSources) &&
               !(replacesSources && argument.role == Role::SideFile)) {
      append(words, argument.words);
    }
  }
}

Words Steps::build(llvm::ArrayRef<std::string> texts, Instrumentation instrumentation) const {
  // GCC optimises at the link whenever an object asks for it, even without -flto.
  const bool mayMakeCode = base.hasCode() || (base.stage == Stage::Link && !tool.isClang());
  if (!mayMakeCode || base.stage < Stage::Assembly)
    return original();

  const bool keepsPreprocessor =
      texts.empty() || base.has(Role::OtherSource) || base.has(Role::Header);
  const bool instruments = instrumentation != Instrumentation::None;
  const bool tunesCode = base.hasCode() || optimisesAtLink();
  Words words = tool.program;
  if (tunesCode)
    append(words, codeOptionDefaults(tool, base));
  if (instruments && texts.empty() && base.hasCode() && !sanitizers.address)
    words.emplace_back(hideAddressMacro);
  addArguments(words, texts, keepsPreprocessor);
  if (tunesCode)
    append(words, codeOptionOverrides(tool, base));
  if (instruments || texts.empty())
    append(words, sanitizerMacroOptions(tool, sanitizers, base.stage));
  if (instruments)
    append(words, instrumentationOptions(tool, base, sanitizers));
  if (instrumentation == Instrumentation::NoGlobals)
    append(words, {"-mllvm", "-asan-globals=0"});
  if (!texts.empty() && tool.isClang()) {
    // A recorded command line would hold the text's temporary path.
    append(words, {"-Qunused-arguments", "-fno-record-command-line", "-gno-record-command-line"});
    // The text is gone by the time that the module is imported.
    if (base.has(Role::ModuleSource)) {
      append(words, {"-Xclang", "-fmodules-embed-all-files"});
      append(words, moduleOutputOptions(tool, base));
    }
    // Older versions expand their predefined macros again in preprocessed text.
    if (!keepsPreprocessor)
      words.emplace_back("-undef");
  }
  return words;
}

} // namespace heapwarden::driver
