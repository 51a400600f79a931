// SIGSEGV is never really blocked, or a guard page would end the process without a report. The
// thread that asked for it to be blocked is told that it is.
#include "runtime/entry/export.h"
#include "runtime/platform/linux/system_call.h"

#include <csignal>

using namespace heapwarden;

namespace {

constexpr uint64_t faults = uint64_t{1} << (SIGSEGV - 1);
/// Signals 32 and 33, which glibc keeps open for itself.
constexpr uint64_t reserved = uint64_t{3} << 31;

constinit thread_local bool seemsBlocked = false;

} // namespace

HEAPWARDEN_EXPORT int pthread_sigmask(int how, const sigset_t *wanted,
                                      sigset_t *previous) noexcept {
  const uint64_t named = wanted ? wanted->__val[0] : 0;
  const uint64_t applied = how == SIG_UNBLOCK ? named : named & ~(faults | reserved);
  if (const long result = systemCall(SYS_rt_sigprocmask, how, wanted ? &applied : nullptr, previous,
                                     sizeof applied))
    return static_cast<int>(-result);
  if (previous && seemsBlocked)
    previous->__val[0] |= faults;
  if (wanted && (how == SIG_SETMASK || named & faults))
    seemsBlocked = how != SIG_UNBLOCK && named & faults;
  return 0;
}

HEAPWARDEN_EXPORT int sigprocmask(int how, const sigset_t *wanted, sigset_t *previous) noexcept {
  const int error = pthread_sigmask(how, wanted, previous);
  if (error)
    errno = error;
  return error ? -1 : 0;
}
