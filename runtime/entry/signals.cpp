#include "runtime/entry/signals.h"

#include "runtime/check/guard_pages.h"
#include "runtime/check/patterns.h"
#include "runtime/check/thread_state.h"
#include "runtime/check/variables/left_frames.h"
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/finding/log.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/glibc/reserved_signals.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"
#include "runtime/profile/profile.h"

#include <csignal>

namespace heapwarden {
namespace {

using SignalAction = struct sigaction;

/// What the program believes is installed, wherever the runtime's handler is.
constinit SignalAction programActions[NSIG] = {};
/// The signals that the runtime handles even where the program has no handler.
constinit SignalSet takenOver = 0;

/// After these, pointers may have been lost or written over, so a leak would mean nothing.
constexpr SignalSet crashes = faultSignals | setOf(SIGABRT);
/// These cannot be handled, or do not end a process.
constexpr SignalSet neverFatalHere =
    reservedSignals |
    setOf(SIGKILL, SIGSTOP, SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH);

bool isFault(const siginfo_t &info) {
  return faultSignals & setOf(info.si_signo) && info.si_code > 0;
}
bool hasHandler(const SignalAction &action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}
bool isCheckSignal(int signal) { return static_cast<uint32_t>(signal) == options.checkSignal; }

void onSignal(int signal, siginfo_t *info, void *context);

int install(int signal, const SignalAction &program) {
  SignalAction ours = program;
  if (!hasHandler(program)) {
    // An ignored signal stays ignored across exec. The kernel lets no fault be ignored.
    if (!(takenOver & setOf(signal)) ||
        (program.sa_handler == SIG_IGN && signal != SIGSEGV && !isCheckSignal(signal)))
      return next::sigaction(signal, &program, nullptr);
    sigemptyset(&ours.sa_mask);
    ours.sa_flags = SA_RESTART | (signal == SIGSEGV ? SA_ONSTACK : 0);
  }
  sigdelset(&ours.sa_mask, SIGSEGV);
  ours.sa_sigaction = onSignal;
  ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
  return next::sigaction(signal, &ours, nullptr);
}

void endBySignal(const siginfo_t &info, const ucontext_t &context) {
  unblockFaults();
  // A service expects these. Any other signal cuts short a program that may never mean to end.
  const SignalSet requestsToEnd = setOf(SIGTERM) | setOf(SIGINT) | setOf(SIGHUP);
  if (crashes & setOf(info.si_signo))
    noteCrash(info, context);
  else
    finishProcess(LiveStack::ofInterrupted(context),
                  /*passesLoneBlocks=*/!(requestsToEnd & setOf(info.si_signo)));
  const SignalAction defaultAction{};
  next::sigaction(info.si_signo, &defaultAction, nullptr);
}

/// Returns whether the signal was the runtime's own business.
bool handleOwn(int signal, const siginfo_t &info, ucontext_t &context) {
  const ErrnoKeeper keeper;
  if (signal == SIGTRAP)
    return handleStep(context);
  if (isCheckSignal(signal)) {
    checkLeaksNow(LiveStack::ofInterrupted(context), 0);
    if ((options.profile || options.reachable) && isCheckedProcess())
      printSnapshot();
    return true;
  }
  if ((signal != SIGSEGV && signal != SIGBUS) || info.si_code <= 0)
    return false;
  if (recoverPeek(context) || (signal == SIGSEGV && mapShadowAt(addressOf(info.si_addr))))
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
    noteCrash(info, context);
    endProcess(isUnderGate() || !options.exitCode ? 128 + SIGSEGV
                                                  : static_cast<int>(options.exitCode));
  }
  return outcome == FaultOutcome::Resumes;
}

void onSignal(int signal, siginfo_t *info, void *rawContext) {
  auto &context = *static_cast<ucontext_t *>(rawContext);
  // A handler could call exit, fork or longjmp, and would never see the lock released.
  if (holdsLock() && !isFault(*info) && signal != SIGABRT)
    return postponeSignal(*info, context);
  if (handleOwn(signal, *info, context))
    return;
  const SignalAction action = programActions[signal];
  if (action.sa_handler == SIG_IGN && !isFault(*info))
    return;
  if (!hasHandler(action)) {
    // Otherwise, another thread has just restored the default action.
    if (takenOver & setOf(signal))
      endBySignal(*info, context);
    return raiseAgain(*info);
  }
  if (action.sa_flags & SA_RESETHAND) {
    programActions[signal].sa_handler = SIG_DFL;
    install(signal, programActions[signal]);
  }
  undoRepeatedCall(context);
  noteInterruptedFrames(context);
  const StateSetAside setAside;
  action.sa_sigaction(signal, info, rawContext);
  // Now abort restores the default action by a way of its own, and the runtime hears no more.
  if (signal == SIGABRT && info->si_code == SI_TKILL && isCheckedProcess())
    markProcess(ProcessState::Crashed);
}

} // namespace

void takeOverSignals() {
  endEarlyShadowFaults();
  // The gate must be able to tell a process that a signal ended from one that vanished.
  takenOver = isUnderGate() ? ~neverFatalHere : crashes;
  if (options.checkSignal)
    takenOver |= setOf(static_cast<int>(options.checkSignal));
  for (int signal = 1; signal < NSIG; ++signal)
    if (takenOver & setOf(signal) && next::sigaction(signal, nullptr, &programActions[signal]) == 0)
      install(signal, programActions[signal]);
}

} // namespace heapwarden

using namespace heapwarden;

HEAPWARDEN_EXPORT int sigaction(int signal, const struct sigaction *wanted,
                                struct sigaction *previous) noexcept {
  SignalAction old{};
  if (next::sigaction(signal, nullptr, &old) != 0)
    return -1;
  if (old.sa_sigaction == onSignal)
    old = programActions[signal];
  if (wanted && !isCheckedProcess()) {
    // A child of vfork has its own actions, but shares this table with its parent.
    if (next::sigaction(signal, wanted, nullptr) != 0)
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

HEAPWARDEN_EXPORT int sigaltstack(const stack_t *wanted, stack_t *previous) noexcept {
  return static_cast<int>(withErrno(programSignalStack(wanted, previous)));
}
