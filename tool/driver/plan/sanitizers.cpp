#include "tool/driver/plan/sanitizers.h"

#include "tool/driver/process/process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// The last two need ASan, and do nothing under its default options.
constexpr StringRef takenOver[] = {"address", "leak", "pointer-compare", "pointer-subtract"};

/// Clang's front end knows these by the same names as its driver.
constexpr StringRef frontEndTuning[] = {
    "-fno-sanitize-address-use-after-scope", "-fsanitize-address-use-after-scope",
    "-fsanitize-address-use-after-return=", "-fsanitize-ignorelist="};

bool refusesAddress(const CompilerCommand &command) {
  for (const Argument &argument : llvm::reverse(command.arguments)) {
    const auto names = llvm::split(argument.value, ',');
    if (argument.name == "-fsanitize=" && llvm::is_contained(names, "address"))
      return false;
    if (argument.name == "-fno-sanitize=" &&
        (llvm::is_contained(names, "address") || llvm::is_contained(names, "all")))
      return true;
  }
  return false;
}

/// Shortens the lists of -fsanitize=. An option whose list becomes empty loses its words.
void removeNames(Argument &option) {
  llvm::SmallVector<StringRef> names(llvm::split(option.value, ','));
  llvm::erase_if(names, [](StringRef name) { return llvm::is_contained(takenOver, name); });
  option.value = llvm::join(names, ",");
  option.words = option.value.empty() ? Words{} : Words{option.name + option.value};
}

bool namesSanitizerLibrary(const Argument &argument) {
  const StringRef library = argument.library();
  if (library == "clang_rt")
    return StringRef(argument.value).contains("clang_rt.asan") ||
           StringRef(argument.value).contains("clang_rt.lsan");
  return library == "asan" || library == "lsan" || library.starts_with("clang_rt.asan");
}

/// Clang's driver warns that these are unused when it does not see -fsanitize=address.
bool needsAddressInDriver(const Argument &argument) {
  const StringRef name = argument.name;
  return name.starts_with("-fsanitize-address-") || name.starts_with("-fno-sanitize-address-");
}

/// A link that works only because of what a sanitizer adds to it must go on working.
void keepSideEffectsOnLink(const Compiler &compiler, CompilerCommand &command) {
  if (!compiler.isClang()) // Debian's GCC gives --as-needed only to a link without sanitizers.
    command.arguments.insert(command.arguments.begin(),
                             {.role = Role::Linker, .words = {"-Wl,--no-as-needed"}});
  else if (!command.last({"-nostdlib", "-nodefaultlibs", "-r"}))
    command.arguments.push_back({.role = Role::Linker, .words = {"-lm"}});
}

/// Whether ASan looks for a use after return unasked depends on the library that the link gets.
void keepDefaultForReturns(const Compiler &compiler, CompilerCommand &command) {
  constexpr unsigned firstClang = 15, firstGcc = 13;
  if (compiler.version >= (compiler.isClang() ? firstClang : firstGcc) &&
      !command.last({"-shared", "-r"}))
    command.arguments.push_back(
        {.role = Role::Linker, .words = {"-Wl,--defsym=__heapwarden_checks_returns=1"}});
}

/// UBSan's library, which libFuzzer brings too, would accept malloc hooks and never call them.
void keepMallocHooks(const Compiler &compiler, CompilerCommand &command) {
  if (compiler.isClang() && !enabledSanitizers(command).empty() && !command.last({"-r"}))
    command.arguments.push_back(
        {.role = Role::Linker, .words = {"-Wl,--wrap=__sanitizer_install_malloc_and_free_hooks"}});
}

/// For libFuzzer, Clang names the C++ library ahead of every input, where its operators would take
/// the place of the runtime's.
void moveCxxLibraryToEnd(CompilerCommand &command) {
  if (command.last({"-nostdlib++", "-nostdlib", "-nodefaultlibs", "-static-libstdc++", "-r"}))
    return;
  const Argument *choice = command.last({"-stdlib="});
  const std::string library = choice && choice->value == "libc++" ? "c++" : "stdc++";
  command.arguments.push_back({.role = Role::Linker, .words = {"-nostdlib++"}});
  command.arguments.push_back(
      {.role = Role::LinkerInput, .words = {"-l" + library}, .name = "-l", .value = library});
}

} // namespace

std::set<std::string> enabledSanitizers(const CompilerCommand &command) {
  std::set<std::string> enabled;
  for (const Argument &argument : command.arguments)
    for (const StringRef name : llvm::split(argument.value, ',')) {
      if (argument.name == "-fsanitize=")
        enabled.emplace(name);
      else if (argument.name == "-fno-sanitize=" && name == "all")
        enabled.clear();
      else if (argument.name == "-fno-sanitize=")
        enabled.erase(name.str());
    }
  return enabled;
}

SanitizerRequest takeOverSanitizers(const Compiler &compiler, CompilerCommand &command) {
  const std::set<std::string> enabled = enabledSanitizers(command);
  SanitizerRequest request{.address = enabled.contains("address"),
                           .refusesAddress = refusesAddress(command),
                           .leak = enabled.contains("leak")};
  for (Argument &argument : command.arguments) {
    if (compiler.isClang() && llvm::is_contained(frontEndTuning, argument.name))
      request.clangTuning.push_back(argument.name + argument.value);
    if (argument.name == "-fsanitize=" && !argument.value.empty())
      removeNames(argument);
    else if (namesSanitizerLibrary(argument) ||
             (compiler.isClang() && needsAddressInDriver(argument)))
      argument.words.clear();
  }
  llvm::erase_if(command.arguments,
                 [](const Argument &argument) { return argument.words.empty(); });
  if ((request.address || request.leak) && command.stage == Stage::Link)
    keepSideEffectsOnLink(compiler, command);
  if (request.address && command.stage == Stage::Link) {
    keepDefaultForReturns(compiler, command);
    keepMallocHooks(compiler, command);
  }
  if (enabled.contains("fuzzer") && command.stage == Stage::Link)
    moveCxxLibraryToEnd(command);
  return request;
}

void leaveComparisonsToRuntime(const Compiler &compiler, CompilerCommand &command) {
  if (!compiler.isClang() || command.stage != Stage::Link ||
      !enabledSanitizers(command).contains("fuzzer") ||
      command.last({"-shared", "-r", "-fno-sanitize-link-runtime"}) ||
      (!compiler.isCxxDriver && command.last({"-static-libstdc++"})))
    return;
  // Clang's libraries differ in one word of their names, however they are installed.
  const std::string answer =
      runProcess({compiler.program.back(), "-rtlib=compiler-rt", "-print-libgcc-file-name"},
                 {.input = "", .captureOutput = true, .captureErrors = true})
          .output;
  const auto [before, after] = StringRef(answer).rtrim().rsplit("builtins");
  const std::string library = (before + "fuzzer" + after).str();
  if (!llvm::sys::fs::exists(library))
    return;
  command.arguments.insert(
      command.arguments.begin(),
      {.role = Role::Linker,
       .words = {"-Wl,--whole-archive", "-Xlinker", library, "-Wl,--no-whole-archive"}});
  command.arguments.push_back(
      {.role = Role::Linker, .words = {"-fno-sanitize=fuzzer", "-fsanitize=fuzzer-no-link"}});
}

} // namespace heapwarden::driver
