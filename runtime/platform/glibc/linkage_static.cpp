#include "runtime/platform/glibc/linkage.h"

// libc.a defines the public names weakly, beside these.
extern "C" int __execve(const char *, char *const *, char *const *);
extern "C" int __execvpe(const char *, char *const *, char *const *);

namespace heapwarden {

const bool isStaticallyLinked = true;

void *globalSymbol(const char *) { return nullptr; }
void *cxxLibrarySymbol(const char *) { return nullptr; }

int nextExecve(const char *path, char *const *arguments, char *const *environment) {
  return __execve(path, arguments, environment);
}

int nextExecvpe(const char *file, char *const *arguments, char *const *environment) {
  return __execvpe(file, arguments, environment);
}

} // namespace heapwarden
