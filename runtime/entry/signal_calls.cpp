// The older ways to set a handler. glibc's own would pass the runtime's sigaction by.
#include "runtime/entry/export.h"
#include "runtime/platform/linux/signal_set.h"

#include <csignal>

using namespace heapwarden;

namespace {

using SignalAction = struct sigaction;

/// The signals for which siginterrupt has turned restarting off.
constinit SignalSet interrupting = 0;

sighandler_t setHandler(int signal, sighandler_t handler, int flags) {
  SignalAction action{};
  SignalAction previous{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if (handler == SIG_ERR) {
    errno = EINVAL;
    return SIG_ERR;
  }
  if (!(flags & SA_NODEFER))
    sigaddset(&action.sa_mask, signal);
  return sigaction(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

} // namespace

HEAPWARDEN_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  const bool interrupts = number > 0 && number < NSIG && interrupting & setOf(number);
  return setHandler(number, handler, interrupts ? 0 : SA_RESTART);
}

/// What `signal` means in strict ISO C.
HEAPWARDEN_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return setHandler(number, handler, static_cast<int>(SA_RESETHAND | SA_NODEFER));
}

HEAPWARDEN_EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return __sysv_signal(number, handler);
}

HEAPWARDEN_EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) noexcept {
  return signal(number, handler);
}

HEAPWARDEN_EXPORT int sigignore(int signal) noexcept {
  return setHandler(signal, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

HEAPWARDEN_EXPORT sighandler_t sigset(int signal, sighandler_t handler) noexcept {
  sigset_t one;
  sigset_t blocked;
  SignalAction previous{};
  sigemptyset(&one);
  if (sigaddset(&one, signal) != 0 || sigaction(signal, nullptr, &previous) != 0 ||
      (handler != SIG_HOLD && setHandler(signal, handler, 0) == SIG_ERR))
    return SIG_ERR;
  sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &one, &blocked);
  return sigismember(&blocked, signal) ? SIG_HOLD : previous.sa_handler;
}

HEAPWARDEN_EXPORT int siginterrupt(int signal, int interrupts) noexcept {
  SignalAction action{};
  if (sigaction(signal, nullptr, &action) != 0)
    return -1;
  interrupting = interrupts ? interrupting | setOf(signal) : interrupting & ~setOf(signal);
  action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return sigaction(signal, &action, nullptr);
}
