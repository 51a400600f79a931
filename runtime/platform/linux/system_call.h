// System calls that leave errno alone, are no cancellation points, and that no program interposes.
#pragma once

#include "runtime/platform/address_space.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/syscall.h>

namespace heapwarden {

/// Returns the kernel's result: a failure is a negated errno value.
template <class... Argument> long systemCall(long number, Argument... arguments) {
  const long words[6] = {(long)arguments...};
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

inline int processId() { return static_cast<int>(systemCall(SYS_getpid)); }
inline int threadId() { return static_cast<int>(systemCall(SYS_gettid)); }
inline void signalThisThread(int signal) {
  systemCall(SYS_tgkill, processId(), threadId(), signal);
}

/// The kernel ends a process whose thread faults with SIGSEGV blocked, without calling a handler.
inline void unblockFaults() {
  const uint64_t faults = uint64_t{1} << (SIGSEGV - 1);
  systemCall(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, 0, sizeof faults);
}

class File {
public:
  explicit File(const char *path, int flags = O_RDONLY)
      : descriptor(systemCall(SYS_open, path, flags | O_CLOEXEC, 0644)) {}
  File(const File &) = delete;
  ~File() {
    if (descriptor >= 0)
      systemCall(SYS_close, descriptor);
  }
  explicit operator bool() const { return descriptor >= 0; }
  long read(void *buffer, size_t bytes) const {
    return systemCall(SYS_read, descriptor, buffer, bytes);
  }

  /// A negated errno value if the file could not be opened.
  const long descriptor;
};

class ErrnoKeeper {
public:
  ErrnoKeeper() = default;
  ErrnoKeeper(const ErrnoKeeper &) = delete;
  ~ErrnoKeeper() { errno = saved; }

private:
  int saved = errno;
};

} // namespace heapwarden
