#include "runtime/entry/fork.h"

#include "runtime/check/access.h"
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/leak/forked_child.h"
#include "runtime/leak/known_threads.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/glibc/streams.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"

#include <linux/sched.h>

namespace heapwarden {

constinit thread_local bool endsAfterFork = false;

namespace {

void prepareCopy() {
  lockAll();
  knowsOwnPages = false;
}

/// A signal that was postponed is delivered at the unlock, and must find the child's own records.
void continueInChild() {
  const ErrnoKeeper keeper;
  endsAfterFork = false;
  restartAfterFork();
  unlockAll();
}

/// fork takes the lock of the stream list after these handlers, but a thread that holds that lock
/// may be waiting for one that allocates.
void beforeFork() {
  lockStreamList();
  prepareCopy();
}

void afterForkInParent() {
  unlockAll();
  unlockStreamList();
  if (endsAfterFork)
    finishProcess({Unwinder::here()});
}

void afterForkInChild() {
  resetStreamListLock();
  continueInChild();
}

/// Not where fork itself makes the call, with the locks taken already.
bool isWatched() { return !holdsLock() && isCheckedProcess(); }

/// A child with other thread-local storage could not run the runtime's code.
bool makesCopy(uint64_t cloneFlags) { return !(cloneFlags & (CLONE_VM | CLONE_SETTLS)); }

bool returnsInCopy(long number, const CallArguments &words) {
#ifdef SYS_fork
  if (number == SYS_fork)
    return true;
#endif
  if (number == SYS_clone)
    return makesCopy(words[0]) && !words[1];
  // Programs pass null to see whether the kernel has this call.
  if (number != SYS_clone3 || !canPeek(words[0]))
    return false;
  const auto *arguments = pointerTo<clone_args>(words[0]);
  return makesCopy(arguments->flags) && !arguments->stack;
}

template <class Fork> auto withHandlers(Fork fork) {
  if (!isWatched())
    return fork();
  prepareCopy();
  const auto child = fork();
  if (child == 0)
    continueInChild();
  else
    unlockAll();
  return child;
}

struct CloneStart {
  int (*routine)(void *);
  void *argument;
};

/// glibc would end the child by a bare system call, without the final checks.
void runRoutine(const void *copied) {
  const auto &start = *static_cast<const CloneStart *>(copied);
  _exit(start.routine(start.argument));
}

/// Only the top of the program's stack is known, so the scan could not leave its dead frames out,
/// and they would hide leaks. The child gets a stack whose bounds are known.
int runClone(void *copied) {
  constexpr size_t stackBytes = 64 * mebibyte;
  continueInChild();
  const Address stack = mapPages(stackBytes);
  if (KnownThread *thread = stack ? expectThread({}) : nullptr) {
    protectPages({stack, stack + pageSize}, PROT_NONE);
    noteThreadStarted(*thread, {stack, stack + stackBytes});
    heapwardenCallOnStack(copied, runRoutine, stack + stackBytes);
  }
  runRoutine(copied);
  return 0;
}

} // namespace

void watchForks() { pthread_atfork(beforeFork, afterForkInParent, afterForkInChild); }

pid_t watchedBareFork(pid_t (*bareFork)()) { return withHandlers(bareFork); }

long watchedSystemCall(long (*call)(long, ...), long number, va_list arguments, Caller caller) {
  CallArguments words;
  for (long &word : words)
    word = va_arg(arguments, long);
  if (number == SYS_exit_group)
    words[0] = finishProcess(LiveStack::ofCaller(Unwinder::here(), caller))
                   .value_or(static_cast<int>(words[0]));
  const auto run = [&] {
    return call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  };
  const long result = returnsInCopy(number, words) ? withHandlers(run) : run();
  // Later words are mostly no arguments at all, but whatever their registers happened to hold.
  for (size_t index = 0; index < 3 && result == -1 && errno == EFAULT; ++index)
    explainBadAddress(words[index], Access::Read, "syscall", caller);
  return result;
}

} // namespace heapwarden

using namespace heapwarden;

HEAPWARDEN_EXPORT int clone(int (*routine)(void *), void *stack, int flags, void *argument,
                            ...) noexcept {
  va_list rest;
  va_start(rest, argument);
  void *const parentId = va_arg(rest, void *);
  void *const storage = va_arg(rest, void *);
  void *const childId = va_arg(rest, void *);
  va_end(rest);
  if (!routine || !makesCopy(static_cast<unsigned>(flags)) || !isWatched())
    return next::clone(routine, stack, flags, argument, parentId, storage, childId);
  CloneStart start{routine, argument};
  prepareCopy();
  const int child = next::clone(runClone, stack, flags, &start, parentId, storage, childId);
  unlockAll();
  return child;
}
