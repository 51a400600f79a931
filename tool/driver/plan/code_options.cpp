#include "tool/driver/plan/code_options.h"

namespace heapwarden::driver {
namespace {

constexpr unsigned never = ~0U;

struct CodeOption {
  const char *option;
  unsigned sinceGcc;
  unsigned sinceClang;
};

constexpr CodeOption defaults[] = {
    // A stale pointer in an unset local would hide a leak, and zeros would hide that it is unset.
    {"-ftrivial-auto-var-init=pattern", 12, 8},
    // Filling a large buffer can cost far more than the function that uses it.
    {"-ftrivial-auto-var-init-max-size=4095", never, 18},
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

bool mayFillLocals(const Compiler &compiler, const CompilerCommand &command) {
  if (command.last({"-ftrivial-auto-var-init="}))
    return false;
  // Clang refuses a module that differs in this from its importer, which may be a plain compile.
  return !compiler.isClang() || !(command.has(Role::ModuleSource) ||
                                  command.last({"-fmodule-file=", "-fprebuilt-module-path="}));
}

} // namespace

Words codeOptionDefaults(const Compiler &compiler, const CompilerCommand &command) {
  const bool fills = mayFillLocals(compiler, command);
  Words words;
  for (const CodeOption &row : defaults)
    if (compiler.version >= (compiler.isClang() ? row.sinceClang : row.sinceGcc) &&
        (fills || !llvm::StringRef(row.option).starts_with("-ftrivial")))
      words.emplace_back(row.option);
  return words;
}

Words codeOptionOverrides(const Compiler &compiler, const CompilerCommand &command) {
  Words words;
  if (command.last({"-fno-asynchronous-unwind-tables", "-fno-unwind-tables"}))
    append(words, {"-funwind-tables", "-fasynchronous-unwind-tables"});
  if (wantsDebugInfo(command))
    return words;
  words.emplace_back("-g1");
  if (!compiler.isClang())
    return words;
  // Without this, Clang's line tables give an inlined function no qualified name.
  words.emplace_back("-fdebug-info-for-profiling");
  // Clang ignores -gsplit-dwarf without debug information, and so writes no .dwo file.
  if (command.last({"-gsplit-dwarf", "-gsplit-dwarf="}))
    words.emplace_back("-gno-split-dwarf");
  return words;
}

} // namespace heapwarden::driver
