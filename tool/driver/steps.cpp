#include "tool/driver/steps.h"

#include "tool/driver/runtime_link.h"
#include "tool/support/installation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"

namespace heapwarden {
namespace {

using llvm::StringRef;

constexpr unsigned never = ~0U;

struct CodeOption {
  const char *option;
  unsigned sinceGcc;
  unsigned sinceClang;
};

/// These make leaks and stacks the same at every -O. The user's own options override them.
constexpr CodeOption codeOptions[] = {
    // A stale pointer in an unset local would hide a leak.
    {"-ftrivial-auto-var-init=zero", 12, 16},
    // GCC would delete a static pointer that is only written, and its block would look leaked.
    {"-fno-ipa-reference-addressable", 9, never},
    // A folded function would take another's name.
    {"-fno-ipa-icf", 5, never}};

bool wantsDebugInfo(const CompilerCommand &command) {
  const Argument *level = command.last(
      {"-g", "-g0", "-g1", "-g2", "-g3", "-ggdb", "-ggdb0", "-ggdb1", "-ggdb2", "-ggdb3", "-glldb",
       "-gdwarf", "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gline-tables-only"});
  return level && level->name != "-g0" && level->name != "-ggdb0";
}

bool writesDepfile(const CompilerCommand &command) { return command.last({"-MD", "-MMD"}); }

} // namespace

Steps::Steps(const Compiler &compiler, CompilerCommand command)
    : compiler(compiler), base(std::move(command)) {
  const bool preprocesses = llvm::any_of(base.arguments, [](const Argument &argument) {
    return argument.isCompiled() && argument.role != Role::OtherSource &&
           !argument.isPreprocessed();
  });
  // The folder holds nothing else and is searched last, so it changes no depfile.
  if (preprocesses)
    base.arguments.push_back({.role = Role::Preprocessor,
                              .words = {"-DHEAPWARDEN_CHECKED=1", "-idirafter",
                                        installedPath("lib/heapwarden/include")}});
  addRuntime(compiler, base);
}

Words Steps::original() const {
  Words words = start();
  append(words, base.without({}));
  return words;
}

Words Steps::originalInto(const std::string &output) const {
  Words words = start();
  append(words, base.without({Role::Output, Role::Depfile}));
  append(words, {"-o", output});
  return words;
}

Words Steps::originalSyntax(const std::string &output) const {
  Words words = start();
  append(words, base.without({Role::Output, Role::Depfile, Role::StageFlag, Role::LinkerInput,
                              Role::Linker}));
  append(words, {"-fsyntax-only", "-o", output});
  if (compiler.isClang())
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
  if ((writesDepfile(base) || (throughPreprocessor && compiler.isClang())) && output &&
      !base.last({"-MT", "-MQ"}))
    append(words, {"-MQ", output->value});
  return words;
}

Words Steps::preprocess(const Argument &source) const {
  Words words{compiler.program.back()};
  append(words, dialect());
  if (!needsOriginalSideFiles())
    append(words, depfileOptions(source));
  if (compiler.isClang() && base.stage == Stage::Link)
    words.emplace_back("-Qunused-arguments");
  // After any -x, even "none", g++ takes a .c file for C.
  if (source.forcedLanguage != "none")
    append(words, {"-x", source.forcedLanguage});
  append(words, {"-E", source.value});
  return words;
}

RewriteRequest Steps::rewriteRequest(const Argument &source, StringRef text, bool bounds) const {
  Words flags = dialect();
  // Older compilers default to C++14. A later -std overrides this one.
  if (compiler.version < (compiler.isClang() ? 16 : 11))
    flags.insert(flags.begin(), "-std=gnu++14");
  return {.text = text,
          .isCxx = source.isCxx(),
          .forClang = compiler.isClang(),
          .flags = std::move(flags),
          .bounds = bounds};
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
  if (!compiler.isClang())
    return source.value;
  return llvm::sys::path::stem(source.value).str() + (source.isCxx() ? ".ii" : ".i");
}

void Steps::addCodeOptionDefaults(Words &words) const {
  for (const CodeOption &row : codeOptions)
    if (compiler.version >= (compiler.isClang() ? row.sinceClang : row.sinceGcc))
      words.emplace_back(row.option);
}

void Steps::addCodeOptionOverrides(Words &words) const {
  if (base.last({"-fno-asynchronous-unwind-tables", "-fno-unwind-tables"}))
    append(words, {"-funwind-tables", "-fasynchronous-unwind-tables"});
  if (wantsDebugInfo(base))
    return;
  words.emplace_back("-g1");
  if (!compiler.isClang())
    return;
  // Without this, Clang's line tables give an inlined function no qualified name.
  words.emplace_back("-fdebug-info-for-profiling");
  // Clang ignores -gsplit-dwarf without debug information, and so writes no .dwo file.
  if (base.last({"-gsplit-dwarf", "-gsplit-dwarf="}))
    words.emplace_back("-gno-split-dwarf");
}

Words Steps::build(llvm::ArrayRef<std::string> texts) const {
  const bool generatesCode = base.has(Role::Source) || base.has(Role::ModuleSource) ||
                             (!compiler.isClang() && base.last({"-flto", "-flto="}));
  if (!generatesCode || base.stage < Stage::Assembly)
    return original();

  const bool replacesSources = !texts.empty();
  const bool keepsPreprocessor =
      !replacesSources || base.has(Role::OtherSource) || base.has(Role::Header);
  Words words = start();
  addCodeOptionDefaults(words);
  for (const Argument &argument : base.arguments) {
    const bool onlyForSources = argument.role == Role::Preprocessor ||
                                argument.role == Role::Depfile || argument.role == Role::TextShape;
    if (replacesSources && argument.role == Role::Source) {
      append(words, {"-x", argument.isCxx() ? "c++-cpp-output" : "cpp-output", texts.front()});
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
  addCodeOptionOverrides(words);
  if (replacesSources && compiler.isClang()) {
    // A recorded command line would hold the text's temporary path.
    append(words, {"-Qunused-arguments", "-fno-record-command-line", "-gno-record-command-line"});
    // Older versions expand their predefined macros again in preprocessed text.
    if (!keepsPreprocessor)
      words.emplace_back("-undef");
  }
  return words;
}

} // namespace heapwarden
