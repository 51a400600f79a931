#include "tool/gate/process_tree.h"

#include "runtime/protocol/gate.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heapwarden::gate {
namespace {

/// Holds back the signals that the gate waits for, and knows what the command must inherit.
class Signals {
public:
  Signals(uint32_t gateKey, std::vector<pid_t> &unrecorded)
      : gateKey(gateKey), unrecorded(unrecorded) {
    sigemptyset(&awaited);
    for (int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                       protocol::unrecordedSignal})
      sigaddset(&awaited, number);
    sigprocmask(SIG_BLOCK, &awaited, &inheritedMask);
    // With SIGCHLD ignored, the kernel would discard the command's status.
    inheritedChildAction = std::signal(SIGCHLD, SIG_DFL);
  }

  void restore() const {
    std::signal(SIGCHLD, inheritedChildAction);
    sigprocmask(SIG_SETMASK, &inheritedMask, nullptr);
  }

  siginfo_t wait(const timespec *timeout) const {
    siginfo_t info = {};
    for (; sigtimedwait(&awaited, &info, timeout) == protocol::unrecordedSignal; info = {})
      if (info.si_code == SI_QUEUE && static_cast<uint32_t>(info.si_int) == gateKey)
        unrecorded.push_back(info.si_pid);
    return info;
  }

private:
  uint32_t gateKey;
  std::vector<pid_t> &unrecorded;
  sigset_t awaited = {}, inheritedMask = {};
  sighandler_t inheritedChildAction;
};

[[noreturn]] void becomeCommand(llvm::ArrayRef<llvm::StringRef> command, const Signals &signals) {
  std::vector<std::string> words(command.begin(), command.end());
  std::vector<char *> argv;
  argv.reserve(words.size() + 1);
  for (std::string &word : words)
    argv.push_back(word.data());
  argv.push_back(nullptr);
  signals.restore();
  execvp(argv[0], argv.data());
  const int error = errno;
  llvm::errs() << "heapwarden: error: cannot run '" << printable(words[0])
               << "': " << llvm::sys::StrError(error) << '\n';
  _exit(error == ENOENT ? 127 : 126);
}

/// The terminal signals its whole foreground group, so the command has these already.
bool cameFromKeyboard(const siginfo_t &info) {
  return info.si_code == SI_KERNEL && (info.si_signo == SIGINT || info.si_signo == SIGQUIT);
}

int waitForCommand(pid_t command, const Signals &signals) {
  for (;;) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
      if (ended == command)
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    const siginfo_t info = signals.wait(nullptr);
    if (info.si_signo != 0 && info.si_signo != SIGCHLD && !cameFromKeyboard(info))
      kill(command, info.si_signo);
  }
}

/// Returns whether all have ended.
bool waitForOrphans(std::chrono::duration<double> grace, const Signals &signals) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + duration_cast<nanoseconds>(grace);
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0)
      continue;
    const nanoseconds left = deadline - steady_clock::now();
    if (left <= 0ns)
      return false;
    const timespec timeout = {left / 1s, (left % 1s).count()};
    if (const int number = signals.wait(&timeout).si_signo; number != 0 && number != SIGCHLD)
      return false;
  }
  return true;
}

} // namespace

llvm::Expected<TreeOutcome> runProcessTree(llvm::ArrayRef<llvm::StringRef> command,
                                           std::chrono::duration<double> grace, uint32_t gateKey,
                                           llvm::function_ref<void()> beforeStart) {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
    return failure("cannot adopt the command's orphans: " + llvm::sys::StrError());
  TreeOutcome outcome;
  const Signals signals(gateKey, outcome.unrecorded);
  int ready[2];
  const pid_t child = pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    return failure("cannot start the command: " + llvm::sys::StrError());
  if (child == 0) {
    // SIGKILL cannot be forwarded in any other way.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ready[1]);
    if (char go = 0; read(ready[0], &go, 1) != 1)
      _exit(1);
    becomeCommand(command, signals);
  }
  beforeStart();
  std::ignore = write(ready[1], "", 1);
  close(ready[0]);
  close(ready[1]);
  outcome.pid = child;
  outcome.status = waitForCommand(child, signals);
  outcome.hasSurvivors = !waitForOrphans(grace, signals);
  // A signal that came with the command's end must not cost the report; a later one ends the gate.
  for (const timespec now = {}; signals.wait(&now).si_signo != 0;)
    continue;
  signals.restore();
  return outcome;
}

} // namespace heapwarden::gate
