#include "tool/gate/descendants.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using llvm::StringRef;

namespace heapwarden::gate {
namespace {

/// Empty if the process has gone.
std::string fileOf(pid_t process, StringRef name) {
  const auto text =
      llvm::MemoryBuffer::getFileAsStream("/proc/" + llvm::Twine(process) + "/" + name);
  return text ? (*text)->getBuffer().str() : "";
}

/// 0 if it is not known.
pid_t parentOf(pid_t process) {
  // The line starts "PID (NAME) STATE PARENT".
  const std::string status = fileOf(process, "stat");
  pid_t parent = 0;
  StringRef(status).rsplit(") ").second.split(' ').second.consumeInteger(10, parent);
  return parent;
}

} // namespace

bool isDescendant(pid_t process) {
  while (process > 0 && process != getpid())
    process = parentOf(process);
  return process > 0;
}

std::vector<RunningProcess> runningChildren() {
  std::vector<RunningProcess> children;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/proc", error), end; entry != end && !error;
       entry.increment(error)) {
    pid_t pid = 0;
    if (llvm::sys::path::filename(entry->path()).getAsInteger(10, pid) || parentOf(pid) != getpid())
      continue;
    const std::string line = fileOf(pid, "cmdline");
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(line, words, StringRef("\0", 1));
    children.push_back({pid, {words.begin(), words.end()}});
  }
  return children;
}

} // namespace heapwarden::gate
