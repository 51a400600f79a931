#include "runtime/finding/successor.h"

#include "runtime/base/environment.h"
#include "runtime/base/split.h"
#include "runtime/finding/gate_link.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/protocol/gate.h"
#include "runtime/stack/depot.h"

#include <cstdio>
#include <cstring>
#include <elf.h>
#include <span>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heapwarden {
namespace {

/// The stack may be a small one, and a longer path only means that nothing is sure.
constexpr size_t longestPath = 512;

/// The start of a file, as far as compilers put the loader's name.
union FileStart {
  char bytes[2 * kibibyte];
  Elf64_Ehdr elf;
};

/// Empty for a static program.
std::string_view loaderOf(const FileStart &start) {
  if (memcmp(start.bytes, ELFMAG, SELFMAG) != 0 || start.elf.e_ident[EI_CLASS] != ELFCLASS64 ||
      start.elf.e_phoff != sizeof start.elf ||
      start.elf.e_phnum > (sizeof start - sizeof start.elf) / sizeof(Elf64_Phdr))
    return {};
  for (const Elf64_Phdr &segment :
       std::span(reinterpret_cast<const Elf64_Phdr *>(&start.elf + 1), start.elf.e_phnum))
    if (segment.p_type == PT_INTERP && segment.p_offset < sizeof start)
      return start.bytes + segment.p_offset;
  return {};
}

bool isOwnLoader(std::string_view path) {
  const Module *loader = moduleAt(getauxval(AT_BASE));
  const auto nameOf = [](std::string_view whole) {
    whole.remove_prefix(whole.rfind('/') + 1);
    return whole;
  };
  return loader && nameOf(loader->path) == nameOf(path);
}

/// The loader ignores LD_PRELOAD for a program that gains privileges.
bool gainsPrivileges(const File &program) {
  struct stat status = {};
  return systemCall(SYS_fstat, program.descriptor, &status) != 0 ||
         status.st_mode & (S_ISUID | S_ISGID) ||
         systemCall(SYS_fgetxattr, program.descriptor, "security.capability", 0, 0) > 0;
}

bool obeysPreload(const char *path) {
  constexpr int mostInterpreters = 4;
  FileStart start;
  for (int depth = 0; depth <= mostInterpreters; ++depth) {
    const File program(path, O_RDONLY | O_NONBLOCK);
    start = {};
    if (program.read(start.bytes, sizeof start - 1) <= 0 || gainsPrivileges(program))
      return false;
    std::string_view script = start.bytes;
    if (!script.starts_with("#!"))
      return isOwnLoader(loaderOf(start));
    script.remove_prefix(std::min(script.find_first_not_of(" \t", 2), script.size()));
    path = script.data();
    start.bytes[path - start.bytes + std::min(script.find_first_of(" \t\n"), script.size())] = '\0';
  }
  return false;
}

bool soughtFileObeysPreload(const char *name) {
  const char *variable = variableIn(environ, "PATH");
  for (std::string_view folders = variable ? variable : ""; !folders.empty();) {
    const std::string_view folder = takeUntil(folders, ':');
    char path[longestPath];
    if (snprintf(path, sizeof path, "%.*s%s%s", static_cast<int>(folder.size()), folder.data(),
                 folder.empty() ? "" : "/", name) >= static_cast<int>(sizeof path))
      return false;
    if (access(path, X_OK) == 0)
      return obeysPreload(path);
  }
  return false;
}

bool preloadsRuntime(char *const *variables) {
  const char *variable = variableIn(variables, "LD_PRELOAD");
  for (std::string_view list = variable ? variable : ""; !list.empty();) {
    const std::string_view entry = takeUntil(list, ':');
    char path[longestPath];
    snprintf(path, sizeof path, "%.*s", static_cast<int>(entry.size()), entry.data());
    if (entry.starts_with('/') && entry.ends_with("/libheapwarden.so"))
      return access(path, R_OK) == 0;
  }
  return false;
}

bool findsGate(char *const *variables) {
  const char *named = variableIn(variables, protocol::gateVariable);
  return named && strcmp(named, gateFolder()) == 0 && access(named, W_OK) == 0;
}

bool hasOwnIdentity() {
  return systemCall(SYS_getuid) == systemCall(SYS_geteuid) &&
         systemCall(SYS_getgid) == systemCall(SYS_getegid);
}

} // namespace

bool willBePreloaded(const Successor &successor) {
  const ErrnoKeeper keeper;
  if (!isReadable(addressOf(successor.variables)) || !isReadable(addressOf(successor.file)) ||
      !preloadsRuntime(successor.variables) || !findsGate(successor.variables) || !hasOwnIdentity())
    return false;
  return successor.isSought && !strchr(successor.file, '/') ? soughtFileObeysPreload(successor.file)
                                                            : obeysPreload(successor.file);
}

} // namespace heapwarden
