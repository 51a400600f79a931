#include "tool/driver/plan/obstacles.h"

#include "tool/driver/plan/sanitizers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Triple.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// The inputs of the checks that Autoconf, CMake and Meson make.
constexpr StringRef probePaths =
    "/conftest[0-9]*\\.[A-Za-z+]+$"
    "|/CMakeFiles/(CMakeTmp|CMakeScratch|[0-9.]+[^/]*/CompilerId[A-Z]+)/"
    "|/cmTC_[0-9a-f]+\\.dir/"
    "|/meson-private/(tmp[^/]*/|sanity)";

/// These bring an allocator of their own.
constexpr const char *rivalSanitizers[] = {"hwaddress", "thread", "memory", "dataflow", "scudo"};

Reason rivalSanitizer(const CompilerCommand &command) {
  const std::set<std::string> enabled = enabledSanitizers(command);
  for (const std::string name : rivalSanitizers)
    if (enabled.contains(name))
      return "-fsanitize=" + name + " brings its own allocator";
  return std::nullopt;
}

Reason foreignTarget(const Compiler &compiler, const CompilerCommand &command) {
  const std::string supported = ", and the runtime is for x86-64 Linux with glibc";
  if (const Argument *width = command.last({"-m16", "-m32", "-mx32", "-m64"});
      width && width->name != "-m64")
    return "the target is " + width->name + supported;
  const Argument *named = command.last({"--target="});
  const std::string &target = named ? named->value : compiler.target;
  const llvm::Triple triple(llvm::Triple::normalize(target));
  if (target.empty() || (triple.getArch() == llvm::Triple::x86_64 && triple.isOSLinux() &&
                         !triple.isMusl() && !triple.isAndroid() && !triple.isX32()))
    return std::nullopt;
  return "the target is " + target + supported;
}

bool mayUseModules(const CompilerCommand &command) {
  return llvm::any_of(command.arguments, [](const Argument &argument) {
    const StringRef name = argument.name;
    return name.starts_with("-fmodule") || name == "-fcxx-modules" ||
           (name == "-std=" && StringRef(argument.value).contains("++2"));
  });
}

/// `imported` is a pattern for what follows `import`.
bool isModuleOrImports(const CompilerCommand &command, StringRef text,
                       const std::string &imported) {
  if (!mayUseModules(command))
    return false;
  const llvm::Regex directive("^(module *;|module +[A-Za-z0-9_.: ]+;|import *" + imported + ")");
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.ltrim();
    if (line.consume_front("export "))
      line = line.ltrim();
    if (line.starts_with("#pragma clang module ") ||
        ((line.starts_with("module") || line.starts_with("import")) && directive.match(line)))
      return true;
  }
  return false;
}

} // namespace

bool isConfigureProbe(const CompilerCommand &command) {
  const llvm::Regex pattern(probePaths);
  // A probe is small, and a link of thousands of objects need not be searched.
  for (const Argument &argument : command.arguments)
    if (argument.isCompiled() || argument.role == Role::Output ||
        StringRef(argument.value).starts_with("conftest")) {
      llvm::SmallString<128> path(argument.value);
      if (!llvm::sys::fs::make_absolute(path) && pattern.match(path))
        return true;
    }
  return false;
}

Reason whyUncheckable(const Compiler &compiler, const CompilerCommand &command) {
  if (compiler.family == Family::Unknown)
    return "'" + compiler.program.back() + "' is neither GCC nor Clang";
  if (Reason reason = foreignTarget(compiler, command))
    return reason;
  return rivalSanitizer(command);
}

Reason rivalAllocator(const CompilerCommand &command) {
  for (const Argument &argument : command.arguments) {
    const StringRef library = argument.library();
    for (const StringRef rival : {"jemalloc", "tcmalloc", "mimalloc", "tbbmalloc_proxy", "hoard",
                                  "snmallocshim", "tsan", "efence"})
      if (library == rival ||
          (library.starts_with(rival) && StringRef("_-").contains(library[rival.size()])))
        return "lib" + library.str() + " replaces malloc";
  }
  return std::nullopt;
}

bool isFreestanding(const CompilerCommand &command) {
  const Argument *hosting = command.last({"-ffreestanding", "-fhosted"});
  if (hosting)
    return hosting->name == "-ffreestanding";
  // A build that gives -nostdlib to its compiles will give it to its link.
  return command.stage != Stage::Link && command.last({"-nostdlib"});
}

bool readsPipe(const CompilerCommand &command) {
  return llvm::any_of(command.sources(), [](const Argument *source) {
    return !source->isStandardInput() &&
           llvm::sys::fs::get_file_type(source->value) == llvm::sys::fs::file_type::fifo_file;
  });
}

Reason whyNoText(const CompilerCommand &command) {
  if (!command.hasCode())
    return std::nullopt;
  if (isFreestanding(command))
    return "freestanding code may be linked without the runtime";
  if (command.measuresCoverage())
    return "its coverage must be counted on the source itself";
  if (readsPipe(command))
    return "a pipe can be read only once";
  return std::nullopt;
}

bool hasMacroInPragma(StringRef text) {
  const llvm::Regex expanding("^(pack|(GCC )?unroll(_and_jam)?|clang loop [a-z_]+)([ (].*)");
  for (StringRef rest = text; !(rest = rest.split("\n#pragma ").second).empty();) {
    llvm::SmallVector<StringRef> groups;
    if (!expanding.match(rest.split('\n').first, &groups))
      continue;
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(groups.back(), words, " (),");
    for (const StringRef word : words)
      if (!llvm::isDigit(word.front()) &&
          !llvm::is_contained<StringRef>({"push", "pop", "enable", "disable", "full"}, word))
        return true;
  }
  return false;
}

bool isModuleOrImportsHeader(const CompilerCommand &command, StringRef text) {
  return isModuleOrImports(command, text, "[<\"]");
}

bool usesModules(const CompilerCommand &command, StringRef text) {
  return isModuleOrImports(command, text, ".*;");
}

} // namespace heapwarden::driver
