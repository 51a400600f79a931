// The exec family. A process that is replaced says so first, or the gate would take it for killed.
// glibc's functions call one another directly, so each needs a wrapper.
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/finding/log.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/linux/system_call.h"

#include <alloca.h>
#include <cstdarg>
#include <unistd.h>

using namespace heapwarden;

namespace {

template <class Exec> int replaceProcess(Exec exec) {
  if (!isCheckedProcess())
    return exec();
  noteExec();
  const int result = exec();
  markProcess(ProcessState::Running);
  return result;
}

enum class Environment { Inherited, AfterArguments };

int execList(decltype(nextExecve) *exec, const char *file, const char *first, va_list rest,
             Environment environment) {
  va_list counter;
  va_copy(counter, rest);
  size_t count = 1;
  for (const char *argument = first; argument; argument = va_arg(counter, char *))
    ++count;
  va_end(counter);
  auto **arguments = static_cast<char **>(alloca(count * sizeof(char *)));
  arguments[0] = const_cast<char *>(first);
  for (size_t index = 1; index < count; ++index)
    arguments[index] = va_arg(rest, char *);
  char *const *variables = environment == Environment::Inherited ? environ : va_arg(rest, char **);
  return replaceProcess([&] { return exec(file, arguments, variables); });
}

} // namespace

HEAPWARDEN_EXPORT int execve(const char *path, char *const *arguments,
                             char *const *variables) noexcept {
  return replaceProcess([&] { return nextExecve(path, arguments, variables); });
}

HEAPWARDEN_EXPORT int execvpe(const char *file, char *const *arguments,
                              char *const *variables) noexcept {
  return replaceProcess([&] { return nextExecvpe(file, arguments, variables); });
}

HEAPWARDEN_EXPORT int execv(const char *path, char *const *arguments) noexcept {
  return replaceProcess([&] { return nextExecve(path, arguments, environ); });
}

HEAPWARDEN_EXPORT int execvp(const char *file, char *const *arguments) noexcept {
  return replaceProcess([&] { return nextExecvpe(file, arguments, environ); });
}

HEAPWARDEN_EXPORT int execveat(int folder, const char *path, char *const *arguments,
                               char *const *variables, int flags) noexcept {
  return replaceProcess([&] {
    return static_cast<int>(syscall(SYS_execveat, folder, path, arguments, variables, flags));
  });
}

HEAPWARDEN_EXPORT int fexecve(int descriptor, char *const *arguments,
                              char *const *variables) noexcept {
  return execveat(descriptor, "", arguments, variables, AT_EMPTY_PATH);
}

HEAPWARDEN_EXPORT int execl(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = execList(nextExecve, path, first, rest, Environment::Inherited);
  va_end(rest);
  return result;
}

HEAPWARDEN_EXPORT int execle(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = execList(nextExecve, path, first, rest, Environment::AfterArguments);
  va_end(rest);
  return result;
}

HEAPWARDEN_EXPORT int execlp(const char *file, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = execList(nextExecvpe, file, first, rest, Environment::Inherited);
  va_end(rest);
  return result;
}
