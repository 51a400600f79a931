#include "runtime/platform/glibc/linkage.h"

#include <dlfcn.h>
#include <initializer_list>
#include <link.h>
#include <unistd.h>

namespace heapwarden {
namespace {

// Looked up at the start: dlsym allocates, which a child of vfork must not.
const auto execveAfterUs = reinterpret_cast<decltype(&execve)>(dlsym(RTLD_NEXT, "execve"));
const auto execvpeAfterUs = reinterpret_cast<decltype(&execvpe)>(dlsym(RTLD_NEXT, "execvpe"));

} // namespace

const bool isStaticallyLinked = false;

// In glibc a library's handle is its link_map, and the executable's stands for the global scope.
void *globalSymbol(const char *name) { return dlsym(_r_debug.r_map, name); }

void *cxxLibrarySymbol(const char *name) {
  for (const char *library : {"libstdc++.so.6", "libc++.so.1"})
    if (void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
      return dlsym(handle, name);
  return nullptr;
}

int nextExecve(const char *path, char *const *arguments, char *const *environment) {
  return execveAfterUs(path, arguments, environment);
}

int nextExecvpe(const char *file, char *const *arguments, char *const *environment) {
  return execvpeAfterUs(file, arguments, environment);
}

} // namespace heapwarden
