// A GCC or Clang command line, with each argument's part in the build.
#pragma once

#include "tool/driver/command/words.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>

namespace heapwarden::driver {

/// Where the command stops. Of two stages, the earlier wins.
enum class Stage : std::uint8_t { Query, Preprocess, Syntax, Assembly, Object, Link };

enum class Role : std::uint8_t {
  Source,       ///< C or C++ that becomes code
  Header,       ///< to be precompiled
  ModuleSource, ///< a C++ module interface, by its name or by -x
  OtherSource,  ///< assembly, Fortran, Objective-C, ...
  LinkerInput,  ///< an object, an archive or -l
  Output,
  StageFlag,
  Language,     ///< -x
  Depfile,      ///< -MD and its relatives
  Preprocessor, ///< has no meaning for preprocessed text
  TextShape,    ///< changes only what -E prints
  SideFile,     ///< involves a file that only the original command can write or use
  Linker,
  General
};

struct Argument {
  Role role = Role::General;
  /// As the user wrote it.
  Words words;
  /// The option's main spelling, such as "-o" for --output=x; empty for an input.
  std::string name;
  /// The option's values joined by commas, or the input's path.
  std::string value;
  /// For an input: the -x in force, or "none".
  std::string forcedLanguage = "none";
  /// For a source: "c", "c++", "c++-module", "cpp-output" or "c++-cpp-output".
  std::string language;

  bool isCompiled() const { return role < Role::LinkerInput; }
  bool isCxx() const { return llvm::StringRef(language).starts_with("c++"); }
  bool isPreprocessed() const { return llvm::StringRef(language).ends_with("cpp-output"); }
  bool isStandardInput() const { return isCompiled() && (value == "-" || value == "/dev/stdin"); }
  /// Whether it is C or C++ text that becomes code.
  bool isSource() const { return !language.empty(); }
  bool needsPreprocessing() const {
    return role == Role::Header || (isSource() && !isPreprocessed());
  }
  /// "z" for -lz, -l:libz.a or /usr/lib/libz.so.1; empty for any other argument.
  llvm::StringRef library() const;
};

/// What only the compiler can tell of a link.
struct LinkFacts {
  /// The C library comes from its archive.
  bool isStatic = false;
  /// The linker sees another C library than the one that the program will run with.
  bool hasSysroot = false;
};

struct CompilerCommand {
  std::vector<Argument> arguments;
  Stage stage = Stage::Link;
  LinkFacts link;

  /// The last option with one of these main spellings, or null.
  const Argument *last(std::initializer_list<llvm::StringRef> names) const;
  bool has(Role role) const;
  bool compiles() const;
  /// Whether it has C or C++ that becomes code.
  bool hasCode() const { return has(Role::Source) || has(Role::ModuleSource); }
  bool measuresCoverage() const;
  /// The first input that is compiled, or else the output; for messages.
  std::string subject() const;
  std::vector<const Argument *> sources() const;
  /// The file that -o names or that the compiler would choose, for a command with one output.
  std::string output() const;
  /// All the words, but for those of the given roles.
  Words without(std::initializer_list<Role> roles) const;
};

/// Replaces each @FILE by the words in it.
llvm::Expected<Words> expandResponseFiles(const Words &words);

/// `words` follow the compiler's name. A C++ driver takes .c files for C++. A command that the
/// compiler will reject as malformed is a Query.
CompilerCommand parseCompilerCommand(const Words &words, bool cxxDriver);

/// `cc -c a.c b.c` as `cc -c a.c` and `cc -c b.c`; any other command as itself.
std::vector<CompilerCommand> splitByOutput(const CompilerCommand &command);

} // namespace heapwarden::driver
