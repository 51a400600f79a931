#include "runtime/platform/linux/run_quietly.h"

#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/linux/signal_set.h"
#include "runtime/platform/text.h"

#include <csignal>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heapwarden {
namespace {

constexpr size_t stackBytes = 64 * kibibyte;
constexpr int cannotRun = 127;

struct Job {
  const char *const *arguments;
  const char *const *environment;
  std::string_view input;
  Address stacks;
};

/// Runs `body` in a child that shares this memory and sends no signal when it ends.
int runChild(int (*body)(void *), Job &job, Address stackTop) {
  const int child = next::clone(body, pointerTo(stackTop), CLONE_VM | CLONE_VFORK, &job);
  int status = 0;
  if (child < 0 || systemCall(SYS_wait4, child, &status, __WALL, 0) != child || !WIFEXITED(status))
    return cannotRun;
  return WEXITSTATUS(status);
}

int execute(void *context) {
  const Job &job = *static_cast<Job *>(context);
  for (const int resource : {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE})
    raiseLimit(resource);
  systemCall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
  systemCall(SYS_close, STDIN_FILENO);
  if (systemCall(SYS_memfd_create, "records", 0) != STDIN_FILENO ||
      !writeAll(STDIN_FILENO, job.input))
    return cannotRun;
  systemCall(SYS_lseek, STDIN_FILENO, 0, SEEK_SET);
  next::execvpe(job.arguments[0], const_cast<char *const *>(job.arguments),
                const_cast<char *const *>(job.environment));
  return cannotRun;
}

/// A process that has called exec signals its parent when it ends, so this one stands between.
int supervise(void *context) {
  Job &job = *static_cast<Job *>(context);
  const uint64_t defaultAction[4] = {};
  systemCall(SYS_rt_sigaction, SIGCHLD, defaultAction, 0, sizeof(uint64_t));
  return runChild(execute, job, job.stacks + stackBytes);
}

} // namespace

int runQuietly(const char *const *arguments, const char *const *environment,
               std::string_view input) {
  const ErrnoKeeper keeper;
  Job job{arguments, environment, input, mapPages(2 * stackBytes)};
  if (!job.stacks)
    return -1;
  // The children share this memory, so none of the program's handlers may run in them.
  const SignalSet blockedBefore = changeBlockedSignals(SIG_SETMASK, everySignal);
  const int status = runChild(supervise, job, job.stacks + 2 * stackBytes);
  changeBlockedSignals(SIG_SETMASK, blockedBefore);
  unmapPages({job.stacks, job.stacks + 2 * stackBytes});
  return status == cannotRun ? -1 : status;
}

} // namespace heapwarden
