// The exec family. A process that is replaced says so first, or the gate would take it for killed.
// One that starts another says so too, and the gate sees whether that program was checked.
// glibc's functions call one another directly, so each needs a wrapper.
#include "runtime/base/environment.h"
#include "runtime/check/access.h"
#include "runtime/check/variables/left_frames.h"
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/finding/process_record.h"
#include "runtime/finding/successor.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/linux/pages.h"

#include <alloca.h>
#include <cstdarg>
#include <cstring>
#include <unistd.h>

using namespace heapwarden;

namespace {

/// The kernel fails on a released block that guard pages have sealed.
void explainSealed(const char *path, char *const *arguments) {
  const Caller caller = thisCaller();
  const auto isReleased = [&](const void *pointer) {
    const Block block = blockAt(addressOf(pointer));
    if (block && !block.record.inUse())
      explainBadAddress(addressOf(pointer), Access::Read, "exec", caller);
    return block && !block.record.inUse();
  };
  if (isReleased(path) || isReleased(arguments))
    return;
  while (isReadable(addressOf(arguments)) && *arguments && !isReleased(*arguments))
    ++arguments;
}

/// Shells try each folder of PATH in turn.
bool isMissing(const Successor &successor) {
  const ErrnoKeeper keeper;
  return isReadable(addressOf(successor.file)) && *successor.file == '/' &&
         access(successor.file, F_OK) != 0 && errno == ENOENT;
}

template <class Exec> int replaceProcess(const Successor &successor, Exec exec) {
  if (isCheckedProcess()) {
    if (!isMissing(successor))
      checkBeforeExec({Unwinder::here()});
    markProcess(willBePreloaded(successor) ? ProcessState::ExecPreloaded : ProcessState::Exec);
    const int result = exec();
    if (errno == EFAULT)
      explainSealed(successor.file, successor.arguments);
    markProcess(ProcessState::Running);
    return result;
  }
  // A child of vfork leaves its frames on its parent's stack.
  clearStackPoison(addressOf(__builtin_frame_address(0)));
  if (!hasStarted() || !isUnderGate() || willBePreloaded(successor))
    return exec();
  // A child of vfork writes to its parent's records.
  const size_t spawn = recordSpawn(processId(), successor.arguments);
  const int result = exec();
  retractSpawn(spawn);
  return result;
}

template <class Spawn> int spawnProcess(pid_t *started, const Successor &successor, Spawn spawn) {
  // Asked first, since the program may delete its own file.
  const bool needsRecord = isCheckedProcess() && isUnderGate() && !willBePreloaded(successor);
  pid_t child = 0;
  if (const int error = spawn(&child))
    return error;
  if (started)
    *started = child;
  if (needsRecord)
    recordSpawn(child, successor.arguments);
  return 0;
}

/// The shell's pid is not to be had. It is checked if it inherits the preloaded runtime.
void noteShell(const char *command) {
  const char *preloaded = variableIn(environ, "LD_PRELOAD");
  if (!command || (preloaded && strstr(preloaded, "libheapwarden.so")) || !isCheckedProcess() ||
      !isUnderGate())
    return;
  const char *const arguments[] = {"sh", "-c", command, nullptr};
  recordSpawn(0, const_cast<char *const *>(arguments));
}

enum class Environment { Inherited, AfterArguments };

int execList(decltype(execve) *exec, const char *file, const char *first, va_list rest,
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
  return replaceProcess({file, arguments, variables, exec == next::execvpeAddress()},
                        [&] { return exec(file, arguments, variables); });
}

} // namespace

HEAPWARDEN_EXPORT int execve(const char *path, char *const *arguments,
                             char *const *variables) noexcept {
  return replaceProcess({path, arguments, variables},
                        [&] { return next::execve(path, arguments, variables); });
}

HEAPWARDEN_EXPORT int execvpe(const char *file, char *const *arguments,
                              char *const *variables) noexcept {
  return replaceProcess({file, arguments, variables, /*isSought=*/true},
                        [&] { return next::execvpe(file, arguments, variables); });
}

HEAPWARDEN_EXPORT int execv(const char *path, char *const *arguments) noexcept {
  return replaceProcess({path, arguments, environ},
                        [&] { return next::execve(path, arguments, environ); });
}

HEAPWARDEN_EXPORT int execvp(const char *file, char *const *arguments) noexcept {
  return replaceProcess({file, arguments, environ, /*isSought=*/true},
                        [&] { return next::execvpe(file, arguments, environ); });
}

HEAPWARDEN_EXPORT int execveat(int folder, const char *path, char *const *arguments,
                               char *const *variables, int flags) noexcept {
  // The path may be relative to another folder, so nothing is sure of the program.
  return replaceProcess({path, arguments, /*variables=*/nullptr}, [&] {
    return static_cast<int>(
        withErrno(systemCall(SYS_execveat, folder, path, arguments, variables, flags)));
  });
}

HEAPWARDEN_EXPORT int fexecve(int descriptor, char *const *arguments,
                              char *const *variables) noexcept {
  return execveat(descriptor, "", arguments, variables, AT_EMPTY_PATH);
}

HEAPWARDEN_EXPORT int execl(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = execList(next::execveAddress(), path, first, rest, Environment::Inherited);
  va_end(rest);
  return result;
}

HEAPWARDEN_EXPORT int execle(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result =
      execList(next::execveAddress(), path, first, rest, Environment::AfterArguments);
  va_end(rest);
  return result;
}

HEAPWARDEN_EXPORT int execlp(const char *file, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = execList(next::execvpeAddress(), file, first, rest, Environment::Inherited);
  va_end(rest);
  return result;
}

HEAPWARDEN_EXPORT int posix_spawn(pid_t *started, const char *file,
                                  const posix_spawn_file_actions_t *actions,
                                  const posix_spawnattr_t *attributes, char *const *arguments,
                                  char *const *variables) {
  return spawnProcess(started, {file, arguments, variables}, [=](pid_t *child) {
    return next::posix_spawn(child, file, actions, attributes, arguments, variables);
  });
}

HEAPWARDEN_EXPORT int posix_spawnp(pid_t *started, const char *file,
                                   const posix_spawn_file_actions_t *actions,
                                   const posix_spawnattr_t *attributes, char *const *arguments,
                                   char *const *variables) {
  return spawnProcess(started, {file, arguments, variables, /*isSought=*/true}, [=](pid_t *child) {
    return next::posix_spawnp(child, file, actions, attributes, arguments, variables);
  });
}

HEAPWARDEN_EXPORT int system(const char *command) {
  noteShell(command);
  return next::system(command);
}

HEAPWARDEN_EXPORT FILE *popen(const char *command, const char *mode) {
  noteShell(command);
  return next::popen(command, mode);
}
