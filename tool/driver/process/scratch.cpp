#include "tool/driver/process/scratch.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace heapwarden::driver {
namespace {

llvm::SmallString<128> folder;

/// Like GCC, passes over a TMPDIR that cannot be used.
llvm::Error makeFolder() {
  llvm::SmallString<128> preferred;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, preferred);
  std::error_code error;
  for (llvm::SmallString<128> prefix : {preferred.str(), llvm::StringRef("/tmp"),
                                        llvm::StringRef("/var/tmp"), llvm::StringRef(".")}) {
    llvm::sys::path::append(prefix, "heapwarden");
    if (!(error = llvm::sys::fs::make_absolute(prefix)) &&
        !(error = llvm::sys::fs::createUniqueDirectory(prefix, folder)))
      return llvm::Error::success();
  }
  folder.clear();
  return llvm::createFileError(preferred, error);
}

} // namespace

HeldSignals::HeldSignals() {
  inheritedMask();
  // An inherited SIG_IGN would discard the children's statuses.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) // as under nohup
      sigaddset(&held, signal);
  }
  sigprocmask(SIG_BLOCK, &held, &previous);
}

HeldSignals::~HeldSignals() { sigprocmask(SIG_SETMASK, &previous, nullptr); }

int HeldSignals::wait() const { return sigwaitinfo(&held, nullptr); }

int HeldSignals::pendingStop() const {
  sigset_t stops = held;
  sigdelset(&stops, SIGCHLD);
  const timespec now{};
  return std::max(sigtimedwait(&stops, nullptr, &now), 0);
}

const sigset_t &HeldSignals::inheritedMask() {
  static const sigset_t mask = [] {
    sigset_t current;
    sigprocmask(SIG_BLOCK, nullptr, &current);
    return current;
  }();
  return mask;
}

void HeldSignals::endBy(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::abort();
}

llvm::Expected<std::string> Scratch::pathLike(llvm::StringRef like) {
  if (folder.empty())
    if (llvm::Error error = makeFolder())
      return error;
  const std::string parent = (folder + "/" + llvm::Twine(paths++)).str();
  if (const std::error_code error =
          llvm::sys::fs::create_directory(parent, false, llvm::sys::fs::owner_all))
    return llvm::createFileError(parent, error);
  return (parent + "/" + llvm::sys::path::filename(like)).str();
}

llvm::Expected<std::string> Scratch::write(llvm::StringRef like, llvm::StringRef contents) {
  llvm::Expected<std::string> path = pathLike(like);
  if (!path)
    return path;
  std::error_code error;
  llvm::raw_fd_ostream file(*path, error);
  if (!error) {
    file << contents;
    file.close();
    error = file.error();
    file.clear_error();
  }
  if (error)
    return llvm::createFileError(*path, error);
  return path;
}

void Scratch::removeNow() {
  if (!folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(std::exchange(folder, {}));
}

} // namespace heapwarden::driver
