#include "runtime/entry/signals.h"

#include "runtime/check/access.h"
#include "runtime/check/guard_pages.h"
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/finding/log.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"
#include "runtime/platform/x86_64/peek.h"

#include <csignal>

/// glibc's other name for sigaction.
extern "C" [[gnu::visibility("default")]] int __sigaction(int, const struct sigaction *,
                                                          struct sigaction *);

namespace heapwarden {
namespace {

using SignalAction = struct sigaction;

/// What the program believes is installed, for the signals that are taken over.
constinit SignalAction programActions[NSIG] = {};
constinit uint64_t takenOver = 0;

constexpr uint64_t bitOf(int signal) { return uint64_t{1} << (signal - 1); }
template <class... Signal> constexpr uint64_t setOf(Signal... signals) {
  return (bitOf(signals) | ...);
}

constexpr uint64_t faults = setOf(SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP);
constexpr uint64_t crashes = faults | bitOf(SIGABRT);
constexpr uint64_t requestsToEnd = setOf(SIGTERM, SIGINT, SIGHUP);
/// These cannot be handled, do not end a process, or belong to glibc.
constexpr uint64_t neverFatalHere =
    setOf(SIGKILL, SIGSTOP, SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH, 32, 33);

bool isTakenOver(int signal) { return signal > 0 && signal < NSIG && takenOver & bitOf(signal); }
bool isCheckSignal(int signal) { return static_cast<uint32_t>(signal) == options.checkSignal; }

void onSignal(int signal, siginfo_t *info, void *context);

int install(int signal, const SignalAction &program) {
  SignalAction ours = program;
  if (program.sa_handler == SIG_DFL || program.sa_handler == SIG_IGN) {
    // An ignored signal stays ignored across exec. The kernel lets no fault be ignored.
    if (program.sa_handler == SIG_IGN && signal != SIGSEGV && !isCheckSignal(signal))
      return __sigaction(signal, &program, nullptr);
    sigemptyset(&ours.sa_mask);
    ours.sa_flags = SA_RESTART | (signal == SIGSEGV ? SA_ONSTACK : 0);
  }
  sigdelset(&ours.sa_mask, SIGSEGV);
  ours.sa_sigaction = onSignal;
  ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
  return __sigaction(signal, &ours, nullptr);
}

/// The signal is delivered again when the handler returns, with its original details.
void dieBy(int signal, siginfo_t *info) {
  const SignalAction defaultAction{};
  __sigaction(signal, &defaultAction, nullptr);
  const uint64_t signals = bitOf(signal);
  systemCall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, 0, sizeof signals);
  systemCall(SYS_rt_tgsigqueueinfo, processId(), threadId(), signal, info);
}

void endBySignal(int signal, siginfo_t *info, const ucontext_t &context) {
  if (!(crashes & bitOf(signal)) && holdsLock())
    return postponeSignal(signal);
  unblockFaults();
  if (requestsToEnd & bitOf(signal))
    finishProcess(LiveStack::ofInterrupted(context));
  else
    noteCrash();
  dieBy(signal, info);
}

/// Returns whether the signal was the runtime's own business.
bool handleOwn(int signal, const siginfo_t &info, ucontext_t &context) {
  const ErrnoKeeper keeper;
  if (signal == SIGTRAP)
    return handleStep(context);
  if (isCheckSignal(signal)) {
    if (holdsLock())
      postponeSignal(signal);
    else
      checkLeaksNow(LiveStack::ofInterrupted(context), 0);
    return true;
  }
  if ((signal != SIGSEGV && signal != SIGBUS) || info.si_code <= 0)
    return false;
  if (recoverPeek(context))
    return true;
  if (info.si_code == SI_KERNEL && !holdsLock())
    explainWildPointer(context);
  if (signal != SIGSEGV || info.si_code != SEGV_ACCERR)
    return false;
  const Span *span = spanAt(addressOf(info.si_addr));
  if (!span || span->kind != SpanKind::Fenced)
    return false;
  unblockFaults();
  const FaultOutcome outcome = handleFault(addressOf(info.si_addr), context);
  if (outcome == FaultOutcome::Fatal) {
    noteCrash();
    endProcess(isUnderGate() || !options.exitCode ? 128 + SIGSEGV
                                                  : static_cast<int>(options.exitCode));
  }
  return outcome == FaultOutcome::Resumes;
}

void onSignal(int signal, siginfo_t *info, void *rawContext) {
  auto &context = *static_cast<ucontext_t *>(rawContext);
  if (handleOwn(signal, *info, context))
    return;
  const SignalAction action = programActions[signal];
  if (action.sa_handler == SIG_IGN && info->si_code <= 0)
    return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
    return endBySignal(signal, info, context);
  if (action.sa_flags & SA_RESETHAND) {
    programActions[signal].sa_handler = SIG_DFL;
    install(signal, programActions[signal]);
  }
  // If this handler returns, abort restores the default action by a way of its own.
  if (signal == SIGABRT && isCheckedProcess())
    markProcess(ProcessState::Crashed);
  action.sa_sigaction(signal, info, rawContext);
}

/// The signals, of those not taken over, whose handlers the program believes to block SIGSEGV.
constinit uint64_t blockingFaults = 0;

int passOn(int signal, const SignalAction *wanted, SignalAction *previous) {
  SignalAction opened = wanted ? *wanted : SignalAction{};
  const bool blocksFaults = sigismember(&opened.sa_mask, SIGSEGV);
  sigdelset(&opened.sa_mask, SIGSEGV);
  if (__sigaction(signal, wanted ? &opened : nullptr, previous) != 0)
    return -1;
  if (previous && blockingFaults & bitOf(signal))
    sigaddset(&previous->sa_mask, SIGSEGV);
  if (wanted)
    blockingFaults =
        blocksFaults ? blockingFaults | bitOf(signal) : blockingFaults & ~bitOf(signal);
  return 0;
}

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

/// The signals for which siginterrupt has turned restarting off.
constinit uint64_t interrupting = 0;

} // namespace

void takeOverSignals() {
  // The gate must be able to tell a process that a signal ended from one that vanished.
  takenOver = isUnderGate() ? ~neverFatalHere : crashes;
  if (options.checkSignal)
    takenOver |= bitOf(static_cast<int>(options.checkSignal));
  for (int signal = 1; signal < NSIG; ++signal)
    if (isTakenOver(signal) && __sigaction(signal, nullptr, &programActions[signal]) == 0)
      install(signal, programActions[signal]);
}

} // namespace heapwarden

using namespace heapwarden;

HEAPWARDEN_EXPORT int sigaction(int signal, const struct sigaction *wanted,
                                struct sigaction *previous) noexcept {
  if (!isTakenOver(signal))
    return passOn(signal, wanted, previous);
  const SignalAction old = programActions[signal];
  if (wanted && !isCheckedProcess()) {
    // A child of vfork has its own actions, but shares this table with its parent.
    if (__sigaction(signal, wanted, nullptr) != 0)
      return -1;
  } else if (wanted && wanted->sa_sigaction != onSignal) {
    programActions[signal] = *wanted;
    if (install(signal, *wanted) != 0)
      return -1;
  }
  if (previous)
    *previous = old;
  return 0;
}

HEAPWARDEN_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  const bool interrupts = number > 0 && number < NSIG && interrupting & bitOf(number);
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
  interrupting = interrupts ? interrupting | bitOf(signal) : interrupting & ~bitOf(signal);
  action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return sigaction(signal, &action, nullptr);
}

HEAPWARDEN_EXPORT int sigaltstack(const stack_t *wanted, stack_t *previous) noexcept {
  const long result = programSignalStack(wanted, previous);
  if (result < 0)
    errno = static_cast<int>(-result);
  return result < 0 ? -1 : 0;
}
