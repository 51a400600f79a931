#include "tool/driver/runtime_link.h"

#include "tool/support/installation.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden {
namespace {

using llvm::StringRef;

bool isCxxLibrary(const Argument &argument) {
  return llvm::is_contained<StringRef>({"stdc++", "supc++", "c++", "c++abi"},
                                       libraryName(argument));
}

bool isCLibrary(const Argument &argument) { return libraryName(argument) == "c"; }

/// Whether -Wl or -Xlinker passes one of these options.
bool tellsLinker(const CompilerCommand &command, std::initializer_list<StringRef> options) {
  return llvm::any_of(command.arguments, [&](const Argument &argument) {
    return argument.role == Role::Linker &&
           llvm::any_of(llvm::split(argument.value, ','), [&](StringRef word) {
             return llvm::is_contained(options, word.split('=').first);
           });
  });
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

Words libraryOptions(const Compiler &compiler, const CompilerCommand &command) {
  Words options;
  // The runtime refers to the C++ library only weakly, which pulls nothing from an archive.
  if (linksCxxLibraryStatically(compiler, command))
    append(options, {"-u", "_ZSt17__throw_bad_allocv"});
  if (linkKind(command) == LinkKind::Static) {
    append(options, {"--eh-frame-hdr", "--push-state", "--whole-archive",
                     installedPath("lib/libheapwarden.a"), "--pop-state"});
    return options;
  }
  append(options, {"--push-state", "-Bdynamic", "--no-as-needed",
                   installedPath("lib/libheapwarden.so"), "--pop-state"});
  return options;
}

/// The folder holds only a link to the runtime, so it can come first and hide no other library.
/// Coming last, it would leave an empty entry when CMake edits the path on installation.
Words runPathOptions(const CompilerCommand &command) {
  Words options{"-rpath", installedPath("lib/heapwarden")};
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

LinkKind linkKind(const CompilerCommand &command) {
  if (command.stage != Stage::Link || command.last({"-r"}) ||
      tellsLinker(command, {"-r", "-i", "-Ur", "--relocatable"}))
    return LinkKind::None;
  const bool shared = command.last({"-shared"}) || tellsLinker(command, {"-shared", "--shared"});
  // libtool links C++ libraries with -nostdlib, and names the C library itself.
  if ((omitsDefaultLibraries(command) || command.last({"-nolibc"})) &&
      llvm::none_of(command.arguments, isCLibrary) && !tellsLinker(command, {"-lc"}) && !shared)
    return LinkKind::Freestanding;
  return command.last({"-static", "-static-pie"}) && !shared ? LinkKind::Static : LinkKind::Dynamic;
}

StringRef libraryName(const Argument &argument) {
  if (argument.role != Role::LinkerInput)
    return "";
  StringRef name = argument.value;
  if (argument.name == "-l" && !name.consume_front(":"))
    return name;
  name = llvm::sys::path::filename(name);
  const bool isLibrary = name.ends_with(".a") || name.contains(".so");
  return isLibrary && name.consume_front("lib") ? name.split('.').first : "";
}

void addRuntime(const Compiler &compiler, CompilerCommand &command) {
  const LinkKind kind = linkKind(command);
  if (kind != LinkKind::Dynamic && kind != LinkKind::Static)
    return;
  std::vector<Argument> &arguments = command.arguments;
  // The user's archives come first, so that the operators that they replace are still pulled in.
  const auto place = llvm::find_if(arguments, [](const Argument &argument) {
    return isCLibrary(argument) || isCxxLibrary(argument);
  });
  arguments.insert(place, forLinker(libraryOptions(compiler, command)));
  if (kind == LinkKind::Dynamic)
    arguments.insert(arguments.begin(), forLinker(runPathOptions(command)));
}

} // namespace heapwarden
