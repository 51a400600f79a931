#include "tool/fix/parse_flags.h"

#include "tool/report/model/source_file.h"
#include "tool/support/files.h"

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

#include <glob.h>

using clang::tooling::CompilationDatabase;
using clang::tooling::CompileCommand;
using llvm::StringRef;
using llvm::sys::path::parent_path;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

using Flags = std::vector<std::string>;

/// How far above a file its project's headers may lie.
constexpr unsigned maxLevelsUp = 3;

std::optional<CompileCommand> recordedCommand(StringRef path, StringRef module) {
  static llvm::StringMap<std::unique_ptr<CompilationDatabase>> databases;
  for (StringRef start : {module, path}) {
    const StringRef folder = folderHolding(parent_path(start), "compile_commands.json");
    auto [entry, isNew] = databases.try_emplace(folder);
    if (std::string error; isNew && !folder.empty())
      entry->second = CompilationDatabase::loadFromDirectory(folder, error);
    if (!entry->second)
      continue;
    // For a file that it lacks, the database offers another's command. That suits only a header.
    for (CompileCommand &command : entry->second->getCompileCommands(path))
      if (command.Heuristic.empty() ||
          !llvm::sys::path::extension(path).starts_with_insensitive(".c"))
        return std::move(command);
  }
  return std::nullopt;
}

/// Only what shapes the text is taken: other options may be GCC's own, or load a plugin.
void addPreprocessorFlags(const CompileCommand &command, Flags &flags) {
  for (llvm::ArrayRef words = command.CommandLine; !words.empty();) {
    StringRef word = words.front();
    words = words.drop_front();
    if (word.starts_with("-std="))
      flags.push_back(word.str());
    for (StringRef option : {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!word.consume_front(option))
        continue;
      if (word.empty() && !words.empty()) {
        word = words.front();
        words = words.drop_front();
      }
      const bool isMacro = option == "-D" || option == "-U";
      if (!word.starts_with("-"))
        flags.insert(flags.end(),
                     {option.str(), isMacro ? word.str() : resolve(command.Directory, word)});
      break;
    }
  }
}

void addNearbyFolders(StringRef path, Flags &flags) {
  for (unsigned level = 0; level <= maxLevelsUp && (path = parent_path(path)).size() > 1; ++level)
    for (StringRef below : {"", "/include", "/src"})
      flags.insert(flags.end(), {"-idirafter", (path + below).str()});
}

/// <stddef.h> and its like come with a compiler, and the user may have no Clang.
void addCompilerHeaders(Flags &flags) {
  glob_t found = {};
  glob("/usr/lib/{llvm-*/lib/clang,clang,gcc/*}/*/include", GLOB_BRACE, nullptr, &found);
  if (found.gl_pathc > 0)
    flags.insert(flags.end(), {"-idirafter", found.gl_pathv[0]});
  globfree(&found);
}

/// A header that has no `::` may be included from C.
bool isC(StringRef path) {
  const SourceFile *file = SourceFile::open(path);
  const auto isScope = [](const SourceToken &token) { return token.text == "::"; };
  return path.ends_with(".c") ||
         (path.ends_with(".h") && file && llvm::none_of(file->tokens(), isScope));
}

} // namespace

Flags parseFlagsFor(StringRef path, StringRef module) {
  Flags flags = isC(path) ? Flags{"-xc"} : Flags{"-xc++", "-std=gnu++20"};
  flags.insert(flags.end(), {"-w", "-ferror-limit=0", "-fno-spell-checking",
                             "-fno-caret-diagnostics", "-nobuiltininc"});
  addCompilerHeaders(flags);
  if (const std::optional<CompileCommand> command = recordedCommand(path, module)) {
    addPreprocessorFlags(*command, flags);
    // A header borrows the command of a source, which may be in the other language.
    std::erase_if(flags, [inC = isC(path)](StringRef flag) {
      return flag.starts_with("-std=") && flag.contains("++") == inC;
    });
  }
  addNearbyFolders(path, flags);
  addNearbyFolders(module, flags);
  return flags;
}

} // namespace heapwarden::fix
