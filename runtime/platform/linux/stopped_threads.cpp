#include "runtime/platform/linux/stopped_threads.h"

#include "runtime/platform/glibc/reserved_signals.h"
#include "runtime/platform/glibc/single_threaded.h"
#include "runtime/platform/linux/folder.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/text.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <linux/futex.h>
#include <utility>

namespace heapwarden {
namespace {

/// Linux's default limit on process ids, as far as threads are sought without /proc.
constexpr int idsToProbe = 32768;
constexpr SignalSet faults = setOf(SIGSEGV, SIGBUS);
constexpr size_t mostThreads = 32768;
/// How many naps of a millisecond a thread is given to stop. Giving up means no verdict.
constexpr unsigned napsForBlocked = 2'000;
constexpr unsigned napsForRunnable = 30'000;

constinit pthread_mutex_t oneStopAtATime = PTHREAD_MUTEX_INITIALIZER;
constinit LastingVector<StoppedThread> threads;
constinit KernelAction glibcAction{};
constinit std::atomic<int> stopping = 0;
constinit std::atomic<int> parked = 0;
constinit thread_local long repeatedCall = -1;

long waitWhileEqual(std::atomic<int> &word, int value, const timespec *timeout = nullptr) {
  return systemCall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout);
}

void wakeAll(std::atomic<int> &word) {
  systemCall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

long callNumberOf(const ucontext_t &context) {
  constexpr int mostStubFrames = 3;
  long number = callNumberInCode(context);
  for (int frames = 1; number < 0 && stackPointerOfCaller && frames <= mostStubFrames; ++frames)
    if (const Address sp = stackPointerOfCaller(context, frames))
      number = callNumberPassedBy(sp);
  return number;
}

/// A handler makes pause, sleep and poll fail with EINTR, which the program does not expect.
void repeatInterruptedCall(const StoppedThread &thread, ucontext_t &context) {
  if (callResultOf(context) != -EINTR || !isAtSystemCall(context))
    return;
  // The thread may have gone on to another call since /proc was read.
  const bool isAsShown = thread.waitingIn >= 0 && thread.sp == stackPointerOf(context) &&
                         thread.arguments == callArgumentsOf(context);
  repeatedCall = isAsShown ? thread.waitingIn : callNumberOf(context);
  if (repeatedCall >= 0)
    repeatCall(context, repeatedCall);
}

void onStopSignal(int signal, siginfo_t *info, void *rawContext) {
  auto *context = static_cast<ucontext_t *>(rawContext);
  const int id = threadId();
  if (info->si_code != SI_QUEUE) {
    if (addressOf(reinterpret_cast<void *>(glibcAction.handler)) >
        addressOf(reinterpret_cast<void *>(SIG_IGN)))
      glibcAction.handler(signal, info, context);
    return;
  }
  if (holdsLock())
    return postponeSignal(*info, *context);
  ++parked;
  for (size_t index = 0; stopping && index < threads.size(); ++index) {
    StoppedThread &thread = threads[index];
    if (thread.id != id)
      continue;
    repeatInterruptedCall(thread, *context);
    thread.descriptor = pthread_self();
    std::atomic_ref(thread.context) = context;
    wakeAll(parked);
    while (stopping)
      waitWhileEqual(stopping, 1);
  }
  if (--parked == 0)
    wakeAll(parked);
}

void installHandler() {
  KernelAction current{};
  systemCall(SYS_rt_sigaction, stopSignal, 0, &current, sizeof current.mask);
  if (current.handler == onStopSignal)
    return;
  // glibc installs its handler when the first thread is created; ours borrows its way back.
  glibcAction = current;
  current.handler = onStopSignal;
  current.flags |= SA_SIGINFO | SA_RESTART;
  current.mask = ~faults;
  if (current.restorer)
    systemCall(SYS_rt_sigaction, stopSignal, &current, 0, sizeof current.mask);
}

void forEachThreadId(FunctionRef<void(int)> visit) {
  // A /proc that was mounted for another namespace has other ids.
  bool listsThisThread = false;
  const int self = threadId();
  forEachNumberIn("/proc/self/task", [&](int id) { listsThisThread |= id == self; });
  if (listsThisThread && forEachNumberIn("/proc/self/task", visit))
    return;
  // Ids are handed out in order, so a process's threads nearly always follow its own.
  const int process = processId();
  for (int id = process; id < process + idsToProbe; ++id)
    if (systemCall(SYS_tgkill, process, id, 0) == 0)
      visit(id);
}

const char *readThreadFile(int id, const char *name, Text &text) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/%s", id, name);
  text.appendFile(path);
  return text.terminated();
}

/// The file holds "running", or the call's number, its arguments, the stack pointer and the pc.
void noteSystemCall(StoppedThread &thread) {
  Text text;
  const char *line = readThreadFile(thread.id, "syscall", text);
  char *rest = nullptr;
  const long number = strtol(line, &rest, 10);
  if (rest == line || number < 0)
    return;
  thread.waitingIn = number;
  for (long &argument : thread.arguments)
    argument = static_cast<long>(strtoul(rest, &rest, 16));
  thread.sp = strtoul(rest, nullptr, 16);
}

void sendStopSignal(int id) {
  siginfo_t info{};
  info.si_signo = stopSignal;
  info.si_code = SI_QUEUE;
  systemCall(SYS_rt_tgsigqueueinfo, processId(), id, stopSignal, &info);
}

enum class Prospect { RunsNoProgramCode, CannotStop, WillStop };

Prospect prospectOf(int id) {
  if (systemCall(SYS_tgkill, processId(), id, 0) != 0)
    return Prospect::RunsNoProgramCode;
  Text text;
  const char *status = readThreadFile(id, "status", text);
  if (strstr(status, "\nState:\tZ") || text.view().starts_with("Name:\tiou-"))
    return Prospect::RunsNoProgramCode;
  const char *blocked = strstr(status, "\nSigBlk:");
  const bool asleep = !strstr(status, "\nState:\tR");
  if (!blocked || strstr(status, "\nState:\tt") ||
      (asleep && strtoul(strchr(blocked, ':') + 1, nullptr, 16) & setOf(stopSignal)))
    return Prospect::CannotStop;
  return Prospect::WillStop;
}

/// Returns false if the thread may still run the program's code.
bool awaitStop(StoppedThread &thread, unsigned &naps) {
  const timespec moment{0, 1'000'000};
  for (bool waited = false;; waited = true) {
    const int seen = parked;
    if (std::atomic_ref(thread.context).load())
      return true;
    if (waited) {
      const Prospect prospect = prospectOf(thread.id);
      if (prospect == Prospect::RunsNoProgramCode)
        return true;
      if (naps > (prospect == Prospect::CannotStop ? napsForBlocked : napsForRunnable))
        return false;
    }
    naps += waitWhileEqual(parked, seen, &moment) == -ETIMEDOUT;
  }
}

} // namespace

void undoRepeatedCall(ucontext_t &context) {
  if (const long number = std::exchange(repeatedCall, -1); number >= 0)
    skipCall(context, number, -EINTR);
}

StoppedThreads::StoppedThreads() {
  // A handler of the program's could change the heap, or wait for a stopped thread.
  blockedBefore = changeBlockedSignals(SIG_SETMASK, ~(faults | setOf(stopSignal)));
  pthread_mutex_lock(&oneStopAtATime);
  threads.clear();
  if (isSingleThreaded())
    return;
  // Handlers read the list while it grows, so it must not move.
  threads.reserve(mostThreads);
  installHandler();
  stopping = 1;
  const int self = threadId();
  // A thread may start another before it stops.
  for (size_t known = 0;; known = threads.size()) {
    forEachThreadId([&](int id) {
      const auto same = [id](const StoppedThread &thread) { return thread.id == id; };
      if (id == self || std::any_of(threads.begin(), threads.begin() + known, same))
        return;
      if (threads.size() == mostThreads || !threads.push({id})) {
        allStopped = false;
        return;
      }
      noteSystemCall(threads.back());
      sendStopSignal(id);
    });
    if (known == threads.size())
      return;
    unsigned naps = 0;
    for (size_t index = known; index < threads.size(); ++index)
      allStopped &= awaitStop(threads[index], naps);
  }
}

StoppedThreads::~StoppedThreads() {
  if (stopping.exchange(0)) {
    wakeAll(stopping);
    for (int count; (count = parked) != 0;)
      waitWhileEqual(parked, count);
  }
  pthread_mutex_unlock(&oneStopAtATime);
  changeBlockedSignals(SIG_SETMASK, blockedBefore);
}

const LastingVector<StoppedThread> &StoppedThreads::others() const { return threads; }

void StoppedThreads::resetAfterFork() {
  oneStopAtATime = PTHREAD_MUTEX_INITIALIZER;
  stopping = 0;
  parked = 0;
}

} // namespace heapwarden
