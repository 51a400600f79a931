// SIGSEGV is never really blocked, or a guard page would end the process without a report. The
// thread that asked for it to be blocked is told that it is.
#include "runtime/entry/export.h"
#include "runtime/platform/glibc/reserved_signals.h"

#include <csignal>

using namespace heapwarden;

namespace {

constexpr SignalSet faults = setOf(SIGSEGV);

constinit thread_local bool seemsBlocked = false;

} // namespace

HEAPWARDEN_EXPORT int pthread_sigmask(int how, const sigset_t *wanted,
                                      sigset_t *previous) noexcept {
  const SignalSet named = wanted ? signalsIn(*wanted) : 0;
  const SignalSet applied = how == SIG_UNBLOCK ? named : named & ~(faults | reservedSignals);
  if (const long result = systemCall(SYS_rt_sigprocmask, how, wanted ? &applied : nullptr, previous,
                                     sizeof applied))
    return static_cast<int>(-result);
  if (previous && seemsBlocked)
    signalsIn(*previous) |= faults;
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
