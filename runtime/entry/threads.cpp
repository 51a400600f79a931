#include "runtime/entry/threads.h"

#include "runtime/check/quarantine/pointer_search.h"
#include "runtime/entry/export.h"
#include "runtime/entry/stack_room.h"
#include "runtime/event/event.h"
#include "runtime/heap/shadow.h"
#include "runtime/leak/known_threads.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/stack/depot.h"
#include "runtime/stack/twins.h"
#include "runtime/stack/unwinder.h"

namespace heapwarden {
namespace {

constinit bool isWatching = false;
/// Its destructor runs however a thread ends: by returning, by pthread_exit or by cancellation.
constinit pthread_key_t threadEnd = 0;

/// A thread that is cancelled, or calls pthread_exit, leaves the poison of its frames behind.
void clearPoison(Range stack) {
  if (hasShadow && !stack.empty())
    clearShadow(stack);
}

void onThreadEnd(void *entry) {
  auto &thread = *static_cast<KnownThread *>(entry);
  thread.hasEnded = true;
  clearPoison(thread.stack);
  withdrawSignalStack();
}

[[gnu::noinline]] void onThreadStart(KnownThread &thread) {
  const ErrnoKeeper keeper;
  threadStarter = thread.start.starter;
  noteThreadStarted(thread, ownStack = stackOfThisThread());
  clearPoison(thread.stack);
  pthread_setspecific(threadEnd, &thread);
  lendSignalStack(thread.signalStack);
}

/// Ends in a jump, so that the thread's stacks have no frame of the runtime's.
template <class Result> Result runThread(void *entry) {
  auto &thread = *static_cast<KnownThread *>(entry);
  onThreadStart(thread);
  return reinterpret_cast<Result (*)(void *)>(thread.start.routine)(thread.start.argument);
}

/// `create` is given the routine and the argument, and returns 0 for success.
template <class Result, class Create>
int createThread(Caller caller, pthread_t *created, const pthread_attr_t *attributes,
                 Result (*routine)(void *), void *argument, Create create) {
  ThreadStart start{reinterpret_cast<void *>(routine), argument,
                    eventAt(*resolveStack(caller.frame(), nullptr).stack, {}).id};
  if (int state = 0; attributes && pthread_attr_getdetachstate(attributes, &state) == 0) {
    start.isDetached = state == PTHREAD_CREATE_DETACHED;
    start.hasSuppliedStack = stackIn(*attributes).end != 0;
  }
  KnownThread *thread = isWatching ? expectThread(start) : nullptr;
  if (!thread)
    return create(routine, argument);
  const uint64_t serial = thread->serial;
  // thrd_create takes no attributes. Its int comes back in the same register as a pointer does.
  const auto createWider = [&](const pthread_attr_t &wider, size_t added) {
    thread->start.addedStackBytes = added;
    const int error = next::pthread_create(created, &wider, runThread<void *>, thread);
    if (error)
      thread->start.addedStackBytes = 0;
    return error;
  };
  const bool isCreated = !start.hasSuppliedStack && createWithWiderStack(attributes, createWider);
  const int error = isCreated ? 0 : create(runThread<Result>, thread);
  if (error)
    noteThreadNotCreated(*thread);
  else
    noteThreadCreated(*thread, serial, created);
  return error;
}

} // namespace

void watchThreads() {
  stackPointerOfCaller = [](const ucontext_t &context, int frames) -> Address {
    Unwinder unwinder(context);
    while (frames--)
      if (unwinder.step() != Unwinder::Step::Moved)
        return 0;
    return unwinder.frame().sp;
  };
  forEachStackRoom = [](FunctionRef<void(Range)> visit) {
    const Locked locked(Lock::Threads);
    forEachKnownThread([&](const KnownThread &thread) {
      if (!thread.stack.empty() && !thread.hasEnded)
        visit({thread.stack.begin, thread.stack.begin + thread.start.addedStackBytes});
    });
  };
  isWatching = pthread_key_create(&threadEnd, onThreadEnd) == 0;
  Address signalStack = 0;
  lendSignalStack(signalStack);
}

} // namespace heapwarden

using namespace heapwarden;

static_assert(thrd_success == 0);

HEAPWARDEN_EXPORT int pthread_create(pthread_t *created, const pthread_attr_t *attributes,
                                     void *(*routine)(void *), void *argument) noexcept {
  return createThread(thisCaller(), created, attributes, routine, argument,
                      [=](auto first, void *given) {
                        return next::pthread_create(created, attributes, first, given);
                      });
}

HEAPWARDEN_EXPORT int thrd_create(thrd_t *created, thrd_start_t routine, void *argument) {
  return createThread(
      thisCaller(), created, nullptr, routine, argument,
      [=](auto first, void *given) { return next::thrd_create(created, first, given); });
}

HEAPWARDEN_EXPORT int pthread_join(pthread_t thread, void **result) {
  return giveUpResult(thread, [=] { return next::pthread_join(thread, result); });
}

HEAPWARDEN_EXPORT int pthread_tryjoin_np(pthread_t thread, void **result) noexcept {
  return giveUpResult(thread, [=] { return next::pthread_tryjoin_np(thread, result); });
}

HEAPWARDEN_EXPORT int pthread_timedjoin_np(pthread_t thread, void **result, const timespec *limit) {
  return giveUpResult(thread, [=] { return next::pthread_timedjoin_np(thread, result, limit); });
}

HEAPWARDEN_EXPORT int pthread_clockjoin_np(pthread_t thread, void **result, clockid_t clock,
                                           const timespec *limit) {
  return giveUpResult(thread,
                      [=] { return next::pthread_clockjoin_np(thread, result, clock, limit); });
}

HEAPWARDEN_EXPORT int pthread_detach(pthread_t thread) noexcept {
  return giveUpResult(thread, [=] { return next::pthread_detach(thread); });
}

HEAPWARDEN_EXPORT int thrd_join(thrd_t thread, int *result) {
  return giveUpResult(thread, [=] { return next::thrd_join(thread, result); });
}

HEAPWARDEN_EXPORT int thrd_detach(thrd_t thread) {
  return giveUpResult(thread, [=] { return next::thrd_detach(thread); });
}
