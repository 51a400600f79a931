// System calls that leave errno alone, are no cancellation points, and that no program interposes.
#pragma once

#include "runtime/platform/processor.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace heapwarden {

/// Returns the kernel's result: a failure is a negated errno value.
template <class... Argument> long systemCall(long number, Argument... arguments) {
  return enterKernel(number, {(long)arguments...});
}

inline int processId() { return static_cast<int>(systemCall(SYS_getpid)); }
inline int threadId() { return static_cast<int>(systemCall(SYS_gettid)); }

/// The kernel ends a process whose thread faults with SIGSEGV blocked, without calling a handler.
inline void unblockFaults() {
  const uint64_t faults = uint64_t{1} << (SIGSEGV - 1);
  systemCall(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, 0, sizeof faults);
}

class File {
public:
  explicit File(const char *path, int flags = O_RDONLY)
      : descriptor(systemCall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0644)) {}
  struct Opened {
    long descriptor;
  };
  explicit File(Opened opened) : descriptor(opened.descriptor) {}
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

/// Returns the length of the link's target, which is not terminated.
inline long readLink(const char *path, char *target, size_t room) {
  return systemCall(SYS_readlinkat, AT_FDCWD, path, target, room);
}

inline bool isLimited(int resource) {
  rlimit limit{};
  return systemCall(SYS_getrlimit, resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// Lifts a limit that the program may have lowered for itself.
inline void raiseLimit(int resource) {
  rlimit limit{};
  if (systemCall(SYS_getrlimit, resource, &limit) == 0 && limit.rlim_cur != limit.rlim_max) {
    limit.rlim_cur = limit.rlim_max;
    systemCall(SYS_setrlimit, resource, &limit);
  }
}

/// Turns the kernel's result into the C library's.
inline long withErrno(long result) {
  constexpr long mostErrors = 4095;
  if (result >= 0 || result < -mostErrors)
    return result;
  errno = static_cast<int>(-result);
  return -1;
}

class ErrnoKeeper {
public:
  ErrnoKeeper() = default;
  ErrnoKeeper(const ErrnoKeeper &) = delete;
  ~ErrnoKeeper() { errno = saved; }

private:
  int saved = errno;
};

} // namespace heapwarden
