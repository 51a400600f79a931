#include "runtime/platform/linux/stopped_threads.h"

#include "runtime/platform/linux/clock.h"
#include "runtime/platform/linux/folder.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/text.h"
#include "runtime/platform/x86_64/peek.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <linux/futex.h>
#include <sys/single_threaded.h>

namespace heapwarden {
namespace {

/// glibc keeps this signal for setuid, and so lets no program block it or wait for it.
constexpr int stopSignal = 33;
constexpr uint64_t stopSignalBit = uint64_t{1} << (stopSignal - 1);
/// Linux's default limit on process ids, as far as threads are sought without /proc.
constexpr int idsToProbe = 32768;
constexpr size_t mostThreads = 32768;
constexpr uint64_t patienceForBlocked = 200'000;
constexpr uint64_t patienceForRunnable = 20'000'000;

struct KernelAction {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)();
  uint64_t mask;
};

constinit pthread_mutex_t oneStopAtATime = PTHREAD_MUTEX_INITIALIZER;
constinit LastingVector<StoppedThread> threads;
constinit KernelAction glibcAction{};
constinit std::atomic<int> stopping = 0;
constinit std::atomic<int> parked = 0;

void waitWhileEqual(std::atomic<int> &word, int value, const timespec *timeout = nullptr) {
  systemCall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout);
}

void wakeAll(std::atomic<int> &word) {
  systemCall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

/// The number of the system call that returns to `pc`, or -1. The kernel does not tell a handler.
long systemCallBefore(Address pc, const StoppedThread &thread) {
  if (thread.waitingIn >= 0 && thread.waitingAt == pc)
    return thread.waitingIn;
  // It was not waiting yet when /proc was read. Most wrappers say `mov $number, %eax; syscall`.
  if (!isReadable(pc - 8))
    return -1;
  const Address code = peek(pc - 8);
  return (code & 0xffffffff0000ff00) == 0x050f00000000b800 ? static_cast<uint16_t>(code >> 16) : -1;
}

/// A handler makes pause, sleep and poll fail with EINTR, which the program does not expect.
void restartInterruptedCall(const StoppedThread &thread, greg_t *registers) {
  constexpr int syscallInstructionBytes = 2;
  const long call =
      registers[REG_RAX] == -EINTR ? systemCallBefore(registers[REG_RIP], thread) : -1;
  if (call >= 0) {
    registers[REG_RAX] = call;
    registers[REG_RIP] -= syscallInstructionBytes;
  }
}

void onStopSignal(int signal, siginfo_t *info, void *rawContext) {
  auto *context = static_cast<ucontext_t *>(rawContext);
  const int id = threadId();
  constinit static thread_local bool postponed = false;
  if (info->si_code != SI_QUEUE && !postponed) {
    if (addressOf(reinterpret_cast<void *>(glibcAction.handler)) >
        addressOf(reinterpret_cast<void *>(SIG_IGN)))
      glibcAction.handler(signal, info, context);
    return;
  }
  postponed = holdsLock();
  if (postponed) {
    postponeSignal(stopSignal);
    return;
  }
  ++parked;
  for (size_t index = 0; stopping && index < threads.size(); ++index) {
    StoppedThread &thread = threads[index];
    if (thread.id != id)
      continue;
    restartInterruptedCall(thread, context->uc_mcontext.gregs);
    thread.threadPointer = threadPointer();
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
  current.mask = ~uint64_t{0};
  if (current.restorer)
    systemCall(SYS_rt_sigaction, stopSignal, &current, 0, sizeof current.mask);
}

void forEachThreadId(FunctionRef<void(int)> visit) {
  if (forEachNumberIn("/proc/self/task", visit))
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
  if (const char *lastField = strrchr(line, ' ')) {
    thread.waitingIn = strtol(line, nullptr, 10);
    thread.waitingAt = strtoul(lastField, nullptr, 16);
  }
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
      (asleep && strtoul(strchr(blocked, ':') + 1, nullptr, 16) & stopSignalBit))
    return Prospect::CannotStop;
  return Prospect::WillStop;
}

/// Returns false if the thread may still run the program's code.
bool awaitStop(StoppedThread &thread, uint64_t since) {
  const timespec moment{0, 1'000'000};
  for (bool waited = false;; waited = true) {
    const int seen = parked;
    if (std::atomic_ref(thread.context).load())
      return true;
    if (waited) {
      const Prospect prospect = prospectOf(thread.id);
      if (prospect == Prospect::RunsNoProgramCode)
        return true;
      if (microsecondsNow() - since >
          (prospect == Prospect::CannotStop ? patienceForBlocked : patienceForRunnable))
        return false;
    }
    waitWhileEqual(parked, seen, &moment);
  }
}

} // namespace

StoppedThreads::StoppedThreads() {
  // A handler of the program's could change the heap, or wait for a stopped thread.
  const uint64_t faults = 1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1);
  const uint64_t blocked = ~(faults | stopSignalBit);
  systemCall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &blockedBefore, sizeof blocked);
  pthread_mutex_lock(&oneStopAtATime);
  threads.clear();
  if (__libc_single_threaded)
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
    const uint64_t since = microsecondsNow();
    for (size_t index = known; index < threads.size(); ++index)
      allStopped &= awaitStop(threads[index], since);
  }
}

StoppedThreads::~StoppedThreads() {
  if (stopping.exchange(0)) {
    wakeAll(stopping);
    for (int count; (count = parked) != 0;)
      waitWhileEqual(parked, count);
  }
  pthread_mutex_unlock(&oneStopAtATime);
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &blockedBefore, 0, sizeof blockedBefore);
}

const LastingVector<StoppedThread> &StoppedThreads::others() const { return threads; }

void StoppedThreads::resetAfterFork() {
  oneStopAtATime = PTHREAD_MUTEX_INITIALIZER;
  stopping = 0;
  parked = 0;
}

} // namespace heapwarden
