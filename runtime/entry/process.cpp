#include "runtime/entry/process.h"

#include "runtime/check/damage.h"
#include "runtime/check/epoch.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/patterns.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/release/expressions.h"
#include "runtime/check/running_test.h"
#include "runtime/entry/export.h"
#include "runtime/entry/fork.h"
#include "runtime/entry/operators.h"
#include "runtime/entry/sanitizer/fake_frames.h"
#include "runtime/entry/settings.h"
#include "runtime/entry/signals.h"
#include "runtime/entry/threads.h"
#include "runtime/finding/crash.h"
#include "runtime/finding/explain.h"
#include "runtime/finding/finding.h"
#include "runtime/finding/process_record.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/leak/forked_child.h"
#include "runtime/leak/scan.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/glibc/reserved_signals.h"
#include "runtime/platform/glibc/single_threaded.h"
#include "runtime/platform/glibc/streams.h"
#include "runtime/platform/linux/signal_set.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"
#include "runtime/profile/profile.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace heapwarden {
namespace {

constinit bool started = false;
/// The thread that is ending the process, or 0.
constinit std::atomic<int> finisher = 0;
/// A forked child answers only for the blocks of its own epochs.
constinit uint32_t firstOwnEpoch = 0;
/// The outcome of a scan that the program has asked for in the place of the final one.
constinit std::optional<LeakScan> earlyFinalScan;

/// The scan needs memory and two descriptors, and the program has no more use for either.
void takeBackResources() {
  for (const int resource : {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA})
    raiseLimit(resource);
  const File first("/");
  if (const File second("/"); second.descriptor == -EMFILE)
    systemCall(SYS_close_range, STDERR_FILENO + 1, STDERR_FILENO + 3, 0);
}

/// Why no scan is wanted, if none is.
std::optional<LeakScan> reasonNotToScan(bool isAtEnd) {
  if (isAtEnd && earlyFinalScan)
    return earlyFinalScan;
  if (programTurnedLeaksOff(isAtEnd))
    return LeakScan::OffByProgram;
  return options.leaks && (options.leaksAtExit || !isAtEnd) ? std::nullopt
                                                            : std::optional(LeakScan::OffByOption);
}

/// Checks every chunk, and looks for leaks unless there is a reason not to.
LeakScan scan(const LiveStack &own, const StoppedThreads &stopped, ScanRequest request,
              std::optional<LeakScan> reasonNotTo) {
  if (!stopped.complete())
    return LeakScan::ThreadRuns;
  LeakScan outcome = reasonNotTo.value_or(LeakScan::NotReached);
  request.since = std::max(request.since, firstOwnEpoch);
  runOnOwnStack([&] {
    if (reasonNotTo)
      inspectOwnChunks();
    else
      outcome = scanForLeaks(own, stopped, request);
  });
  return outcome;
}

/// Returns whether the scan failed.
bool warnIfFailed(LeakScan outcome) {
  const char *obstacle = obstacleTo(outcome);
  if (obstacle)
    warn("error: no leak scan could run: %s", obstacle);
  return obstacle != nullptr;
}

void inspectHeapIfSafe() {
  if (holdsLock())
    return;
  const StoppedThreads stopped;
  if (stopped.complete())
    inspectOwnChunks();
  updateReleaseSites();
}

/// Returns false in the thread that is ending the process already. Any other waits to be stopped.
bool becomeFinisher() {
  int earlier = 0;
  if (finisher.compare_exchange_strong(earlier, threadId()))
    return true;
  while (earlier != threadId())
    systemCall(SYS_ppoll, 0, 0, 0, 0);
  return false;
}

/// This is what exit does next, and it takes locks that a stopped thread might hold.
void closeStreams() {
  // A stream forgets its buffer here, which may be one that the program gave it for good.
  forEachStreamBuffer([](const void *buffer) { heapwarden_ignore(buffer); });
  fcloseall();
}

void onExit(int status, void *) {
  if (finisher == threadId())
    return;
  const LiveStack own = LiveStack::ofExit(Unwinder::here());
  closeStreams();
  const std::optional<int> verdict = finishProcess(own);
  if (verdict || !isSingleThreaded())
    endProcess(verdict.value_or(status));
}

/// Flushing the streams can take long. A signal handler that calls exit meanwhile runs only the
/// exit handlers that have not begun, so there is a spare one.
void watchExit() {
  on_exit(onExit, nullptr);
  on_exit(onExit, nullptr);
}

void onQuickExit() {
  if (const std::optional<int> verdict = finishProcess(LiveStack::ofQuickExit(Unwinder::here())))
    endProcess(*verdict);
}

template <class Function> void lookUp(Function *&function, const char *name) {
  function = reinterpret_cast<Function *>(globalSymbol(name));
}

/// A program's own malloc may still be a wrapper around the runtime's, so it is tried.
bool servesProcess() {
  HostAllocator host{malloc, nullptr, nullptr, free};
  if (!isStaticallyLinked) {
    lookUp(host.allocate, "malloc");
    lookUp(host.release, "free");
  }
  void *sample = host.allocate(1);
  const bool isOurs = static_cast<bool>(blockAt(addressOf(sample)));
  host.release(sample);
  if (!isOurs) {
    lookUp(host.allocateAligned, "memalign");
    lookUp(host.reallocate, "realloc");
    hostAllocator = host;
  }
  return isOurs;
}

/// Runs before every other constructor, the C library's too, so the handlers registered here run
/// last at exit and before a fork, and first after one.
void start(int, char **arguments, char **environment) {
  next::findAll();
  if (!servesProcess()) {
    startRecords({Allocator::Other, arguments}, environment);
    warn("nothing is checked: this process has another allocator (link the executable with "
         "heapwarden, or use 'heapwarden run --preload')");
    return;
  }
  // A test may start a server and end it at once. That signal waits until it can be recorded.
  const SignalSet blocked = changeBlockedSignals(SIG_BLOCK, ~faultSignals);
  started = true;
  beforeRecycling = [](const Block &block) { inspect(block); };
  operatorsAreOurs = noOperatorIsReplaced();
  startWithSettings(arguments, environment);
  enableStacks();
  startThreadStates();
  takeOverSignals();
  enableGuardPages();
  watchThreads();
  startReturnChecks();
  inheritTest(environment);
  watchForks();
  startProfile();
  addProgramsObserver();
  at_quick_exit(onQuickExit);
  if (!isStaticallyLinked)
    watchExit();
  changeBlockedSignals(SIG_UNBLOCK, ~(faultSignals | blocked));
}

/// In a static link, destructors run from an exit handler that was registered before `start` ran.
void afterDestructors() {
  if (isStaticallyLinked && started)
    watchExit();
}

[[gnu::used, gnu::section(".init_array.00000")]] constinit auto *const startEntry = start;
[[gnu::used, gnu::section(".fini_array.00000")]] constinit auto *const endEntry = afterDestructors;

} // namespace

bool hasStarted() { return started; }

bool isCheckedProcess() {
  if (started && ownsRecords())
    return true;
  leaveLogIfCopied();
  return false;
}

std::optional<int> finishProcess(const LiveStack &own, bool passesLoneBlocks) {
  if (!isCheckedProcess())
    return {};
  // A request to end that comes now would cut the checks short.
  changeBlockedSignals(SIG_BLOCK, ~(faultSignals | reservedSignals));
  // Only a fault's handler runs while a lock is held. The runtime's structures may be half changed.
  const bool isInside = holdsLock();
  if (!isInside && !becomeFinisher())
    return {};
  LeakScan outcome = LeakScan::InsideRuntime;
  OtherThreads threads = OtherThreads::Running;
  if (!isInside) {
    takeBackResources();
    finishProfile();
    // strtok keeps a pointer into the last string that it split, which would hide that one's leak.
    constinit static char nothing[1] = {};
    strtok(nothing, "");
    const std::optional<LeakScan> reasonNotTo = reasonNotToScan(/*isAtEnd=*/true);
    // Never destroyed: a thread that went on could change the heap, or wake from its sleep.
    alignas(StoppedThreads) static char storage[sizeof(StoppedThreads)];
    const StoppedThreads &stopped = *new (storage) StoppedThreads;
    outcome = scan(own, stopped,
                   {.listsReachable = options.reachable != 0, .passesLoneBlocks = passesLoneBlocks},
                   reasonNotTo);
    threads = stopped.complete() ? OtherThreads::Stopped : OtherThreads::Running;
    updateReleaseSites();
  }
  markCoverage(threads, outcome);
  markProcess(ProcessState::Checked);
  if (isUnderGate())
    return {};
  const bool hasFaults = isInside ? hasFindings() : explainAtEnd();
  const bool hasFailed = warnIfFailed(outcome);
  if (options.exitCode == 0 || !(hasFaults || hasFailed))
    return {};
  return hasFaults ? static_cast<int>(options.exitCode) : protocol::statusForNoVerdict;
}

void noteCrash(const siginfo_t &info, const ucontext_t &context) {
  if (!isCheckedProcess())
    return;
  markProcess(ProcessState::Crashed);
  if (!holdsLock() && !becomeFinisher())
    return;
  // An abort has said what it had to say. Only the gate, whose report is read apart, adds to that.
  const bool isShown = info.si_signo != SIGABRT || isUnderGate();
  if (isShown)
    recordCrash(info, context, info.si_code == SI_KERNEL && usesFreshPattern(context));
  inspectHeapIfSafe();
  if (!isUnderGate())
    explainAtEnd(isShown);
}

void checkBeforeExec(const LiveStack &own) {
  const bool isForked = firstOwnEpoch != 0;
  // A forked child must not look through its parent's whole heap for every command that is started.
  if (isForked && !TouchedMemory().isPrecise())
    return;
  if (!isUnderGate())
    return inspectHeapIfSafe();
  if (holdsLock())
    return markCoverage(OtherThreads::Running, LeakScan::InsideRuntime);
  const std::optional<LeakScan> reasonNotTo = reasonNotToScan(/*isAtEnd=*/true);
  const StoppedThreads stopped;
  markCoverage(stopped.complete() ? OtherThreads::Stopped : OtherThreads::Running,
               scan(own, stopped, {.passesLoneBlocks = true}, reasonNotTo));
  updateReleaseSites();
}

void restartAfterFork() {
  finisher = 0;
  firstOwnEpoch = startEpoch();
  knowsOwnPages = true;
  if (earlyFinalScan)
    earlyFinalScan = LeakScan::OffByProgram;
  StoppedThreads::resetAfterFork();
  postponeSweepAfterFork();
  forgetFindingsAfterFork();
  forgetPrintedAfterFork();
  restartRecordsAfterFork();
}

bool checkLeaksNow(const LiveStack &own, uint32_t since, FinalScan isFinal) {
  if (!isCheckedProcess() || (isFinal == FinalScan::Yes && earlyFinalScan))
    return false;
  const ErrnoKeeper keeper;
  const uint32_t firstId = nextFindingId();
  const std::optional<LeakScan> reasonNotTo = reasonNotToScan(/*isAtEnd=*/false);
  const LeakScan outcome =
      holdsLock() ? LeakScan::InsideRuntime : scan(own, StoppedThreads(), {since}, reasonNotTo);
  if (isFinal == FinalScan::Yes)
    earlyFinalScan = outcome;
  warnIfFailed(outcome);
  return explainFindingsFrom(firstId);
}

void endProcess(int status) {
  for (;;)
    systemCall(SYS_exit_group, status);
}

} // namespace heapwarden

using namespace heapwarden;

HEAPWARDEN_EXPORT void _exit(int status) {
  endProcess(finishProcess(LiveStack::ofCaller(Unwinder::here(), thisCaller())).value_or(status));
}

HEAPWARDEN_EXPORT void _Exit(int status) noexcept {
  endProcess(finishProcess(LiveStack::ofCaller(Unwinder::here(), thisCaller())).value_or(status));
}
