// Gives each argument its role. Clang's option table knows nearly all of GCC's options too.
#include "tool/driver/command/compiler_command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Path.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Options/Options.h"
using namespace clang;
#else
#include "clang/Driver/Options.h"
using namespace clang::driver;
#endif

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// GCC's options that take the next word, and that Clang's table lacks.
constexpr StringRef gccSeparateOptions[] = {
    "-aux-info",      "-dumpbase",   "-dumpbase-ext", "-dumpdir", "--dumpbase", "--dumpdir",
    "--dumpbase-ext", "-imultiarch", "-wrapper",      "-specs",   "--specs",    "--entry"};

/// The first row that matches an option, or a group that it belongs to, gives its role.
constexpr std::pair<options::ID, Role> optionRoles[] = {
    {options::OPT_o, Role::Output},
    {options::OPT_x, Role::Language},
    {options::OPT_l, Role::LinkerInput},
    {options::OPT_MJ, Role::SideFile},
    {options::OPT_save_temps_EQ, Role::SideFile},
    {options::OPT__serialize_diags, Role::SideFile},
    {options::OPT_ftime_trace, Role::SideFile},
    {options::OPT_ftime_trace_EQ, Role::SideFile},
    // A profile is found by the output's name, and does not fit rewritten code.
    {options::OPT_fprofile_use_EQ, Role::SideFile},
    {options::OPT_fprofile_instr_use, Role::SideFile},
    {options::OPT_M_Group, Role::Depfile},
    {options::OPT_P, Role::TextShape},
    {options::OPT_C, Role::TextShape},
    {options::OPT_CC, Role::TextShape},
    {options::OPT_dD, Role::TextShape},
    {options::OPT_dI, Role::TextShape},
    {options::OPT_dM, Role::TextShape},
    {options::OPT_fdirectives_only, Role::TextShape},
    {options::OPT_frewrite_includes, Role::TextShape},
    {options::OPT_fpch_preprocess, Role::TextShape},
    // The assembler searches these folders for .include and .incbin.
    {options::OPT_I, Role::General},
    // A text still imports its modules.
    {options::OPT_fmodule_file, Role::General},
    {options::OPT_fprebuilt_module_path, Role::General},
    {options::OPT_Preprocessor_Group, Role::Preprocessor},
    {options::OPT_include, Role::Preprocessor},
    {options::OPT_finput_charset_EQ, Role::Preprocessor},
    {options::OPT_Wl_COMMA, Role::Linker},
    {options::OPT_Xlinker, Role::Linker},
    {options::OPT_L, Role::Linker}};

constexpr std::pair<options::ID, Stage> optionStages[] = {
    {options::OPT__HASH_HASH_HASH, Stage::Query},
    {options::OPT__version, Stage::Query},
    {options::OPT_help, Stage::Query},
    {options::OPT_E, Stage::Preprocess},
    {options::OPT_M, Stage::Preprocess},
    {options::OPT_MM, Stage::Preprocess},
    {options::OPT_fsyntax_only, Stage::Syntax},
    {options::OPT__analyze, Stage::Syntax},
    {options::OPT_emit_ast, Stage::Syntax},
    {options::OPT_S, Stage::Assembly},
    {options::OPT_c, Stage::Object},
    {options::OPT__precompile, Stage::Object}};

/// The -x name of a file, by the suffixes in GCC's and Clang's manuals; empty for a linker input.
StringRef languageOfFile(StringRef path, bool cxxDriver) {
  const StringRef suffix = llvm::sys::path::extension(path);
  const auto among = [&](std::initializer_list<StringRef> all) {
    return llvm::is_contained(all, suffix);
  };
  if (suffix == ".c")
    return cxxDriver ? "c++" : "c";
  if (suffix == ".i")
    return cxxDriver ? "c++-cpp-output" : "cpp-output";
  if (suffix == ".ii")
    return "c++-cpp-output";
  if (among({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}))
    return "c++";
  if (among({".h", ".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"}))
    return "c-header";
  if (among({".cppm", ".ccm", ".cxxm", ".c++m", ".pcm"}))
    return "c++-module";
  if (among({".s", ".S", ".sx", ".m", ".mm", ".M", ".cu", ".ll", ".bc", ".f", ".for", ".f90", ".F",
             ".F90"}))
    return "other";
  return "";
}

void classifyInput(Argument &input, bool cxxDriver) {
  const StringRef language = input.forcedLanguage == "none" ? languageOfFile(input.value, cxxDriver)
                                                            : StringRef(input.forcedLanguage);
  if (llvm::is_contained<StringRef>({"c", "c++", "cpp-output", "c++-cpp-output"}, language)) {
    input.role = Role::Source;
    input.language = language;
  } else {
    input.role = llvm::StringSwitch<Role>(language)
                     .Case("", Role::LinkerInput)
                     .Case("c++-module", Role::ModuleSource)
                     .EndsWith("-header", Role::Header)
                     .Default(Role::OtherSource);
    if (input.role == Role::ModuleSource && !StringRef(input.value).ends_with(".pcm"))
      input.language = language;
  }
}

Role roleOf(const llvm::opt::Option &option, StringRef value) {
  if (option.matches(options::OPT_Wp_COMMA) && value.starts_with("-M"))
    return Role::Depfile;
  if (option.matches(options::OPT_Wp_COMMA) && value == "-P")
    return Role::TextShape;
  for (const auto &[id, role] : optionRoles)
    if (option.matches(id))
      return role;
  return Role::General;
}

class Parser {
public:
  Parser(const Words &words, bool cxxDriver) : words(words), cxxDriver(cxxDriver) {}

  CompilerCommand parse() {
    std::vector<const char *> pointers;
    for (const std::string &word : words)
      pointers.push_back(word.c_str());
    const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
    for (unsigned next = 0; next < words.size();) {
      const unsigned first = next;
      Argument argument = parseOne(list, next);
      if (next > words.size())
        command.stage = Stage::Query;
      argument.words.assign(words.begin() + first,
                            words.begin() + std::min<unsigned>(next, words.size()));
      // Options get appended to the command, and "--" would turn them into inputs.
      if (argument.name != "--")
        command.arguments.push_back(std::move(argument));
    }
    markFrontEndIncludes();
    if (!command.compiles() && !command.has(Role::LinkerInput) &&
        !(command.has(Role::Linker) && command.has(Role::Output)))
      command.stage = Stage::Query;
    // Headers alone are precompiled even without -c.
    if (command.stage == Stage::Link && command.has(Role::Header) && !command.has(Role::Source) &&
        !command.has(Role::LinkerInput))
      command.stage = Stage::Object;
    return std::move(command);
  }

private:
  Argument parseOne(const llvm::opt::InputArgList &list, unsigned &next) {
    const StringRef word = words[next];
    if (word == "-" || !word.starts_with("-") || onlyInputsFollow) {
      ++next;
      Argument input{.value = word.str(), .forcedLanguage = forcedLanguage};
      classifyInput(input, cxxDriver);
      return input;
    }
    if (word == "--") {
      onlyInputsFollow = true;
      ++next;
      return {.name = "--"};
    }
    if (llvm::is_contained(gccSeparateOptions, word)) {
      next += 2;
      return {.role = word == "-aux-info" ? Role::SideFile : Role::General, .name = word.str()};
    }
    const auto parsed =
        getDriverOptTable().ParseOneArg(list, next, llvm::opt::Visibility(options::ClangOption));
    if (!parsed) // Its value is missing, and `next` is past the end.
      return {};
    return describe(*parsed, word);
  }

  Argument describe(const llvm::opt::Arg &parsed, StringRef word) {
    const llvm::opt::Option &option = parsed.getOption();
    // GCC's options for scanning modules go with -MD.
    if (word.starts_with("-fdeps-"))
      return {.role = Role::Depfile, .name = word.str()};
    if (option.getKind() == llvm::opt::Option::UnknownClass)
      return {.name = word.str()};
    Argument argument{.name = option.getPrefixedName().str()};
    const std::vector<StringRef> values(parsed.getValues().begin(), parsed.getValues().end());
    argument.value = llvm::join(values, ",");
    argument.role = roleOf(option, argument.value);
    if (argument.role == Role::Language)
      forcedLanguage = argument.value;
    for (const auto &[id, stage] : optionStages)
      if (option.matches(id)) {
        argument.role = Role::StageFlag;
        command.stage = std::min(command.stage, stage);
      }
    return argument;
  }

  /// CMake names Clang's precompiled header as `-Xclang -include-pch -Xclang FILE`.
  void markFrontEndIncludes() {
    bool isPath = false;
    for (Argument &argument : command.arguments) {
      if (argument.name != "-Xclang")
        continue;
      const bool isInclude = argument.value == "-include-pch" || argument.value == "-include";
      if (isInclude || isPath) {
        argument.role = Role::Preprocessor;
        argument.name = "-include";
      }
      isPath = isInclude;
    }
  }

  const Words &words;
  const bool cxxDriver;
  CompilerCommand command;
  std::string forcedLanguage = "none";
  bool onlyInputsFollow = false;
};

} // namespace

CompilerCommand parseCompilerCommand(const Words &words, bool cxxDriver) {
  return Parser(words, cxxDriver).parse();
}

} // namespace heapwarden::driver
