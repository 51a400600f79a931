// Sets of signals as the kernel has them, a bit for each.
#pragma once

#include "runtime/platform/linux/system_call.h"

#include <csignal>

namespace heapwarden {

using SignalSet = uint64_t;

constexpr SignalSet everySignal = ~SignalSet{0};

template <class... Signal> constexpr SignalSet setOf(Signal... signals) {
  return ((SignalSet{1} << (signals - 1)) | ...);
}

/// The signals that an instruction can raise.
constexpr SignalSet faultSignals = setOf(SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS);

/// The C library's type has room for more signals than there are.
inline SignalSet &signalsIn(sigset_t &set) { return *reinterpret_cast<SignalSet *>(&set); }
inline SignalSet signalsIn(const sigset_t &set) {
  return *reinterpret_cast<const SignalSet *>(&set);
}

/// `how` is as for sigprocmask. Returns the signals that were blocked before.
inline SignalSet changeBlockedSignals(int how, SignalSet signals) {
  SignalSet before = 0;
  systemCall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

/// From a handler: has the signal delivered again, with its details, once it is unblocked.
inline void raiseAgain(const siginfo_t &info) {
  changeBlockedSignals(SIG_BLOCK, setOf(info.si_signo));
  systemCall(SYS_rt_tgsigqueueinfo, processId(), threadId(), info.si_signo, &info);
}

} // namespace heapwarden
