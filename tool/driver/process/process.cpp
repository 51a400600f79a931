#include "tool/driver/process/process.h"

#include "tool/driver/process/messages.h"
#include "tool/driver/process/scratch.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heapwarden::driver {
namespace {

constexpr int notFoundStatus = 127;
constexpr int cannotRunStatus = 126;
constexpr int signalStatusBase = 128;

[[noreturn]] void giveUp(const llvm::Twine &cause) {
  Scratch::removeNow();
  std::_Exit(fail("cannot hold the compiler's streams: " + cause));
}

class MemoryFile {
public:
  explicit MemoryFile(llvm::StringRef contents = "", unsigned flags = MFD_CLOEXEC)
      : descriptor(memfd_create("heapwarden", flags)) {
    if (descriptor < 0)
      giveUp(llvm::sys::StrError());
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
    stream << contents;
    stream.seek(0);
    if (stream.has_error())
      giveUp(stream.error().message());
  }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string contents() const {
    const auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor, "", -1, false);
    if (!buffer)
      giveUp(buffer.getError().message());
    return (*buffer)->getBuffer().str();
  }

  const int descriptor;
};

/// The argument vector of a command. One that is too long for the kernel came from response files,
/// and goes back into one.
class ArgumentVector {
public:
  explicit ArgumentVector(Words command) : words(std::move(command)) {
    const std::vector<llvm::StringRef> all(words.begin(), words.end());
    if (!llvm::sys::commandLineFitsWithinSystemLimits(words.front(), all))
      moveToResponseFile();
    for (std::string &word : words)
      pointers.push_back(word.data());
    pointers.push_back(nullptr);
  }

  char *const *data() const { return pointers.data(); }

private:
  void moveToResponseFile() {
    // A launcher's compiler, which is no option, stays on the command line.
    const auto moved = words.begin() + (llvm::StringRef(words[1]).starts_with("-") ? 1 : 2);
    std::string text;
    llvm::raw_string_ostream stream(text);
    for (const std::string &word : llvm::make_range(moved, words.end())) {
      llvm::sys::printArg(stream, word, /*Quote=*/true);
      stream << '\n';
    }
    responseFile.emplace(text, 0);
    words.erase(moved, words.end());
    words.push_back("@/proc/self/fd/" + std::to_string(responseFile->descriptor));
  }

  Words words;
  std::vector<char *> pointers;
  std::optional<MemoryFile> responseFile;
};

int cannotStart(const std::string &program, int error) {
  return fail("cannot run '" + program + "': " + llvm::sys::StrError(error),
              error == ENOENT ? notFoundStatus : cannotRunStatus);
}

/// Returns the child's wait status, unless a signal stops the wrapper first.
int awaitChild(pid_t child, const HeldSignals &held) {
  int stopSignal = 0;
  int waitStatus = 0;
  while (waitpid(child, &waitStatus, WNOHANG) == 0)
    if (const int signal = held.wait(); signal > 0 && signal != SIGCHLD) {
      stopSignal = signal;
      kill(child, signal);
    }
  if (stopSignal == 0)
    stopSignal = held.pendingStop();
  if (stopSignal != 0) {
    Scratch::removeNow();
    HeldSignals::endBy(stopSignal);
  }
  return waitStatus;
}

} // namespace

Outcome runProcess(const Words &command, const Streams &streams) {
  const MemoryFile input(streams.input.value_or(""));
  const MemoryFile output;
  const MemoryFile errors;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.input)
    posix_spawn_file_actions_adddup2(&actions, input.descriptor, STDIN_FILENO);
  if (streams.captureOutput)
    posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDOUT_FILENO);
  if (streams.captureErrors)
    posix_spawn_file_actions_adddup2(&actions, errors.descriptor, STDERR_FILENO);

  const HeldSignals held;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &HeldSignals::inheritedMask());
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const ArgumentVector arguments(command);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.data()[0], &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    Scratch::removeNow();
    std::_Exit(cannotStart(command.front(), error));
  }

  const int waitStatus = awaitChild(child, held);
  const int signal = WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0;
  return {signal != 0 ? signalStatusBase + signal : WEXITSTATUS(waitStatus), signal,
          output.contents(), errors.contents()};
}

int replaceProcess(const Words &command) {
  const ArgumentVector arguments(command);
  execvp(arguments.data()[0], arguments.data());
  return cannotStart(command.front(), errno);
}

} // namespace heapwarden::driver
