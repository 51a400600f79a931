#include "tool/driver/plan/runtime_link.h"

#include "tool/driver/process/process.h"
#include "tool/support/files.h"
#include "tool/support/installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

bool isCxxLibrary(const Argument &argument) {
  return llvm::is_contained<StringRef>({"stdc++", "supc++", "c++", "c++abi"}, argument.library());
}

bool isCLibrary(const Argument &argument) { return argument.library() == "c"; }

/// Whether -Wl or -Xlinker passes one of these options.
bool tellsLinker(const CompilerCommand &command, std::initializer_list<StringRef> options) {
  return llvm::any_of(command.arguments, [&](const Argument &argument) {
    return argument.role == Role::Linker &&
           llvm::any_of(llvm::split(argument.value, ','), [&](StringRef word) {
             return llvm::is_contained(options, word.split('=').first);
           });
  });
}

bool makesSharedLibrary(const CompilerCommand &command) {
  return command.last({"-shared"}) || tellsLinker(command, {"-shared", "--shared"});
}

bool isObjectOrSource(const Argument &argument) {
  return argument.role == Role::Source ||
         (argument.role == Role::LinkerInput && argument.library().empty());
}

bool omitsDefaultLibraries(const CompilerCommand &command) {
  return command.last({"-nostdlib", "-nodefaultlibs"});
}

bool linksCxxLibraryStatically(const Compiler &compiler, const CompilerCommand &command) {
  const bool implied =
      compiler.isCxxDriver && !omitsDefaultLibraries(command) && !command.last({"-nostdlib++"});
  const bool allStatic = linkKind(command) == LinkKind::Static;
  if (implied && (allStatic || command.last({"-static-libstdc++"})))
    return true;
  return llvm::any_of(command.arguments, [&](const Argument &argument) {
    return isCxxLibrary(argument) && (allStatic || StringRef(argument.value).ends_with(".a"));
  });
}

/// The names that the compiler's libc.a defines; none if it cannot be read.
llvm::StringSet<> namesInCLibrary(const Compiler &compiler, const CompilerCommand &command) {
  Words words{compiler.program.back(), "-print-file-name=libc.a"};
  for (const Argument &argument : command.arguments)
    if (argument.role == Role::General)
      append(words, argument.words);
  const Outcome path =
      runProcess(words, {.input = "", .captureOutput = true, .captureErrors = true});
  llvm::StringSet<> names;
  if (const auto file = llvm::MemoryBuffer::getFile(StringRef(path.output).trim()))
    if (const auto archive = llvm::expectedToOptional(llvm::object::Archive::create(**file)))
      for (const llvm::object::Archive::Symbol &symbol : (*archive)->symbols())
        names.insert(symbol.getName());
  return names;
}

/// Leads a static link's library calls through the runtime's checks.
Words libraryCallOptions(const Compiler &compiler, const CompilerCommand &command) {
  // The checks pull in parts of glibc that may define what the program defines too. As in a shared
  // link, the program's definition is then to win.
  Words options{"--allow-multiple-definition"};
  // Without the list, the linker names the symbols that it misses.
  const std::string names =
      llvm::expectedToOptional(readText(installedPath("lib/heapwarden/wrapped.txt"), mebibyte))
          .value_or("");
  // The glibc in a sysroot such as conda's lacks the newer ones.
  const llvm::StringSet<> defined = namesInCLibrary(compiler, command);
  // A wrapped reference would no longer find the definition in one of the program's own archives.
  for (const StringRef name : llvm::split(StringRef(names).trim(), '\n'))
    if (defined.empty() || defined.contains(name))
      append(options, {"--wrap=" + name.str(), "--undefined=" + name.str()});
  return options;
}

Words libraryOptions(const Compiler &compiler, const CompilerCommand &command, Mode mode) {
  const std::string library = installedPath(
      mode == Mode::Light ? "lib/heapwarden/light/libheapwarden" : "lib/libheapwarden");
  Words options;
  // The runtime refers to the C++ library only weakly, which pulls nothing from an archive.
  if (linksCxxLibraryStatically(compiler, command))
    append(options, {"-u", "_ZSt17__throw_bad_allocv"});
  if (linkKind(command) == LinkKind::Static) {
    append(options,
           {"--eh-frame-hdr", "--push-state", "--whole-archive", library + ".a", "--pop-state"});
    append(options, {"--wrap=_Fork", "--wrap=syscall"});
    if (mode != Mode::Light)
      append(options, libraryCallOptions(compiler, command));
    return options;
  }
  if (!makesSharedLibrary(command))
    append(options, {"--push-state", "--whole-archive",
                     installedPath("lib/heapwarden/libheapwarden-executable.a"), "--pop-state"});
  // A sysroot such as conda's has an older glibc, which lacks functions that the runtime calls.
  if (command.link.hasSysroot)
    options.emplace_back("--allow-shlib-undefined");
  append(options, {"--push-state", "-Bdynamic", "--no-as-needed", library + ".so", "--pop-state"});
  return options;
}

/// The folder holds no library but the runtime, so it can come first and hide no other library.
/// Coming last, it would leave an empty entry when CMake edits the path on installation.
Words runPathOptions(const CompilerCommand &command, Mode mode) {
  Words options{"-rpath",
                installedPath(mode == Mode::Light ? "lib/heapwarden/light" : "lib/heapwarden")};
  // Any -rpath makes the linker ignore LD_RUN_PATH.
  if (const char *runPath = std::getenv("LD_RUN_PATH");
      runPath && *runPath && !tellsLinker(command, {"-rpath", "--rpath", "-R"}))
    append(options, {"-rpath", runPath});
  return options;
}

Argument forLinker(const Words &options) {
  Argument argument{.role = Role::Linker};
  // Unlike -Wl, -Xlinker takes a path with a comma in it.
  for (const std::string &option : options)
    append(argument.words, {"-Xlinker", option});
  return argument;
}

} // namespace

bool takesCLibraryStatically(StringRef linkerCommand) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char *> words;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  llvm::cl::TokenizeGNUCommandLine(linkerCommand, saver, words);
  llvm::consumeError(context.expandResponseFiles(words)); // The linker will complain.
  llvm::SmallVector<bool> archivesOnly{false};
  for (StringRef word : words) {
    if (word.starts_with("--"))
      word = word.drop_front();
    if (llvm::is_contained<StringRef>({"-static", "-Bstatic", "-dn", "-non_shared"}, word))
      archivesOnly.back() = true;
    else if (llvm::is_contained<StringRef>({"-Bdynamic", "-dy", "-call_shared"}, word))
      archivesOnly.back() = false;
    else if (word == "-push-state")
      archivesOnly.push_back(archivesOnly.back());
    else if (word == "-pop-state" && archivesOnly.size() > 1)
      archivesOnly.pop_back();
    else if (word == "-lc")
      break;
    else if (word == "-l:libc.a" || llvm::sys::path::filename(word) == "libc.a")
      return true;
  }
  return archivesOnly.back();
}

LinkFacts askAboutLink(const Compiler &compiler, const CompilerCommand &command) {
  if (command.stage != Stage::Link || command.last({"-shared", "-r"}))
    return {};
  if (command.last({"-static", "-static-pie"}))
    return {.isStatic = true};
  Words words{compiler.program.back(), "-###"};
  append(words, command.without({}));
  words.emplace_back("-fno-sanitize=all"); // GCC refuses some sanitizers on a static link.
  const Outcome plan =
      runProcess(words, {.input = "", .captureOutput = true, .captureErrors = true});
  // The compiler prints each command that it would run. The linker's names an emulation.
  StringRef link;
  for (const StringRef line : llvm::split(plan.errors, '\n'))
    if (line.contains("elf_x86_64"))
      link = line;
  return {.isStatic = takesCLibraryStatically(link), .hasSysroot = link.contains("--sysroot=")};
}

LinkKind linkKind(const CompilerCommand &command) {
  if (command.stage != Stage::Link || command.last({"-r"}) ||
      tellsLinker(command, {"-r", "-i", "-Ur", "--relocatable"}))
    return LinkKind::None;
  const bool shared = makesSharedLibrary(command);
  // libtool links C++ libraries with -nostdlib, and names the C library itself.
  if ((omitsDefaultLibraries(command) || command.last({"-nolibc"})) &&
      llvm::none_of(command.arguments, isCLibrary) && !tellsLinker(command, {"-lc"}) && !shared)
    return LinkKind::Freestanding;
  return command.link.isStatic && !shared ? LinkKind::Static : LinkKind::Dynamic;
}

void addRuntime(const Compiler &compiler, CompilerCommand &command, Mode mode) {
  const LinkKind kind = linkKind(command);
  if (kind != LinkKind::Dynamic && kind != LinkKind::Static)
    return;
  std::vector<Argument> &arguments = command.arguments;
  // Ahead of the program's objects, glibc would supply the checked functions that they define. The
  // compiler names it again at the end.
  if (kind == LinkKind::Static && !omitsDefaultLibraries(command) && !command.last({"-nolibc"})) {
    const auto lastObject =
        std::find_if(arguments.rbegin(), arguments.rend(), isObjectOrSource).base();
    arguments.erase(std::remove_if(arguments.begin(), lastObject, isCLibrary), lastObject);
  }
  // The user's archives come first, so that the operators that they replace are still pulled in.
  const auto place = llvm::find_if(arguments, [](const Argument &argument) {
    return isCLibrary(argument) || isCxxLibrary(argument);
  });
  arguments.insert(place, forLinker(libraryOptions(compiler, command, mode)));
  if (kind == LinkKind::Dynamic)
    arguments.insert(arguments.begin(), forLinker(runPathOptions(command, mode)));
}

} // namespace heapwarden::driver
