#include "runtime/entry/process.h"

#include "runtime/base/environment.h"
#include "runtime/check/epoch.h"
#include "runtime/check/expressions.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/verify.h"
#include "runtime/entry/export.h"
#include "runtime/entry/operators.h"
#include "runtime/entry/signals.h"
#include "runtime/finding/explain.h"
#include "runtime/finding/finding.h"
#include "runtime/finding/log.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/leak/roots.h"
#include "runtime/leak/scan.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <unistd.h>

extern "C" [[gnu::weak, gnu::visibility("default")]] int __lsan_is_turned_off();

// glibc's list of open streams.
extern "C" FILE *_IO_list_all;
extern "C" [[gnu::visibility("default")]] void _IO_list_lock();
extern "C" [[gnu::visibility("default")]] void _IO_list_unlock();
extern "C" [[gnu::visibility("default")]] void _IO_list_resetlock();

namespace heapwarden {

constinit thread_local bool endsAfterFork = false;

namespace {

constinit bool started = false;
/// The thread that is ending the process, or 0.
constinit std::atomic<int> finisher = 0;
/// A forked child answers only for the blocks of its own epochs.
constinit uint32_t firstOwnEpoch = 0;

bool looksForLeaks() { return options.leaks && !(__lsan_is_turned_off && __lsan_is_turned_off()); }

/// The scan needs memory and two descriptors, and the program has no more use for either.
void takeBackResources() {
  for (const int resource : {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (systemCall(SYS_getrlimit, resource, &limit) == 0 && limit.rlim_cur != limit.rlim_max) {
      limit.rlim_cur = limit.rlim_max;
      systemCall(SYS_setrlimit, resource, &limit);
    }
  }
  const File first("/");
  if (const File second("/"); second.descriptor == -EMFILE)
    systemCall(SYS_close_range, STDERR_FILENO + 1, STDERR_FILENO + 3, 0);
}

void scan(const LiveStack &own, const StoppedThreads &stopped, uint32_t since,
          bool listsReachable) {
  if (!looksForLeaks()) {
    inspectAllChunks();
  } else if (!scanForLeaks(own, stopped, std::max(since, firstOwnEpoch), listsReachable)) {
    warn("there is not enough memory to look for leaks");
    markProcess(ProcessState::Lost);
  }
}

/// Returns false in the thread that is ending the process already. Any other waits to be stopped.
bool becomeFinisher() {
  int earlier = 0;
  if (finisher.compare_exchange_strong(earlier, threadId()))
    return true;
  while (earlier != threadId())
    systemCall(SYS_pause);
  return false;
}

/// This is what exit does next, and it takes locks that a stopped thread might hold.
void closeStreams() {
  // A stream forgets its buffer here, which may be one that the program gave it for good.
  _IO_list_lock();
  for (const FILE *stream = _IO_list_all; stream; stream = stream->_chain)
    heapwarden_ignore(stream->_IO_buf_base);
  _IO_list_unlock();
  fcloseall();
}

void onExit(int status, void *) {
  const LiveStack own = LiveStack::ofExit(Unwinder::here());
  closeStreams();
  const std::optional<int> verdict = finishProcess(own);
  if (verdict || !__libc_single_threaded)
    endProcess(verdict.value_or(status));
}

void onQuickExit() {
  if (const std::optional<int> verdict = finishProcess(LiveStack::ofExit(Unwinder::here())))
    endProcess(*verdict);
}

/// fork takes the lock of the stream list after these handlers, but a thread that holds that lock
/// may be waiting for one that allocates.
void beforeFork() {
  _IO_list_lock();
  lockAll();
}

void afterForkInParent() {
  unlockAll();
  _IO_list_unlock();
  if (endsAfterFork)
    finishProcess({Unwinder::here()});
}

void afterForkInChild() {
  unlockAll();
  _IO_list_resetlock();
  hasLostThreadsToFork = !__libc_single_threaded;
  endsAfterFork = false;
  finisher = 0;
  firstOwnEpoch = startEpoch();
  StoppedThreads::resetAfterFork();
  forgetFindingsAfterFork();
  forgetPrintedAfterFork();
  reopenLogAfterFork();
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

void readOptions(char *const *environment) {
  const char *text = getauxval(AT_SECURE) ? nullptr : variableIn(environment, "HEAPWARDEN_OPTIONS");
  if (const protocol::OptionError error = parseOptions(text ? text : "", options); error.problem) {
    warn("HEAPWARDEN_OPTIONS: '%.*s': %s",
         static_cast<int>(std::min<size_t>(error.setting.size(), 200)), error.setting.data(),
         error.problem);
    markProcess(ProcessState::Lost);
    endProcess(protocol::statusForNoVerdict);
  }
}

/// Runs before every other constructor, the C library's too, so the handlers registered here run
/// last at exit and before a fork, and first after one.
void start(int, char **arguments, char **environment) {
  if (!servesProcess()) {
    warn("nothing is checked: this process has another allocator (link the executable with "
         "heapwarden, or use 'heapwarden run --preload')");
    return;
  }
  started = true;
  operatorsAreOurs = noOperatorIsReplaced();
  openLog(arguments, environment);
  readOptions(environment);
  enableStacks();
  startThreadStates();
  takeOverSignals();
  enableGuardPages();
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
  at_quick_exit(onQuickExit);
  if (!isStaticallyLinked)
    on_exit(onExit, nullptr);
}

/// In a static link, destructors run from an exit handler that was registered before `start` ran.
void afterDestructors() {
  if (isStaticallyLinked && started)
    on_exit(onExit, nullptr);
}

[[gnu::used, gnu::section(".init_array.00000")]] constinit auto *const startEntry = start;
[[gnu::used, gnu::section(".fini_array.00000")]] constinit auto *const endEntry = afterDestructors;

} // namespace

bool isCheckedProcess() { return started && ownsLog(); }

std::optional<int> finishProcess(const LiveStack &own) {
  if (!isCheckedProcess() || !becomeFinisher())
    return {};
  // A signal handler has interrupted the runtime itself, whose structures may be half changed.
  if (holdsLock()) {
    markProcess(ProcessState::Crashed);
    return {};
  }
  takeBackResources();
  // strtok keeps a pointer into the last string that it split, which would hide that one's leak.
  constinit static char nothing[1] = {};
  strtok(nothing, "");
  // Never destroyed: a thread that went on could change the heap, or wake from its sleep.
  alignas(StoppedThreads) static char storage[sizeof(StoppedThreads)];
  scan(own, *new (storage) StoppedThreads, 0, options.reachable);
  updateReleaseSites();
  markProcess(ProcessState::Checked);
  if (isUnderGate() || !explainAtEnd() || options.exitCode == 0)
    return {};
  return options.exitCode;
}

void noteCrash() {
  if (!isCheckedProcess())
    return;
  markProcess(ProcessState::Crashed);
  if (holdsLock() || !becomeFinisher())
    return;
  const StoppedThreads stopped;
  inspectAllChunks();
  updateReleaseSites();
  if (!isUnderGate())
    explainAtEnd();
}

void noteExec() {
  // A forked child would look through its parent's whole heap for every command that is started.
  if (firstOwnEpoch == 0 && !holdsLock()) {
    const StoppedThreads stopped;
    inspectAllChunks();
    updateReleaseSites();
  }
  markProcess(ProcessState::Exec);
}

bool checkLeaksNow(const LiveStack &own, uint32_t since) {
  if (!isCheckedProcess())
    return false;
  const ErrnoKeeper keeper;
  const uint32_t firstId = nextFindingId();
  {
    const StoppedThreads stopped;
    scan(own, stopped, since, false);
  }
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
