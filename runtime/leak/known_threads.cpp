#include "runtime/leak/known_threads.h"

#include "runtime/base/list.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/own_memory.h"

namespace heapwarden {
namespace {

constexpr unsigned bucketBits = 8;

/// By descriptor. Threads whose descriptor is not known yet stand under 0.
constinit List<KnownThread> buckets[size_t{1} << bucketBits];
constinit List<KnownThread> spare;
constinit uint64_t lastSerial = 0;

List<KnownThread> &bucketOf(Address descriptor) {
  return buckets[hashSlot(descriptor, bucketBits)];
}

KnownThread *find(Address descriptor) {
  KnownThread *thread = descriptor ? bucketOf(descriptor).first : nullptr;
  while (thread && thread->descriptor != descriptor)
    thread = thread->next;
  return thread;
}

void forget(KnownThread &thread) {
  bucketOf(thread.descriptor).remove(&thread);
  spare.pushFront(&thread);
}

void setDescriptor(KnownThread &thread, Address descriptor) {
  if (KnownThread *earlier = find(descriptor))
    forget(*earlier);
  bucketOf(0).remove(&thread);
  thread.descriptor = descriptor;
  bucketOf(descriptor).pushFront(&thread);
}

uint64_t serialOf(Address descriptor) {
  const Locked locked(Lock::Threads);
  const KnownThread *thread = find(descriptor);
  return thread ? thread->serial : 0;
}

} // namespace

KnownThread *expectThread(const ThreadStart &start) {
  const Locked locked(Lock::Threads);
  KnownThread *thread = spare.first ? spare.popFront() : createPermanent<KnownThread>();
  if (!thread)
    return nullptr;
  *thread = {start, ++lastSerial, 0, {}, !start.isDetached, false, thread->signalStack};
  bucketOf(0).pushFront(thread);
  return thread;
}

void noteThreadCreated(KnownThread &thread, uint64_t serial, const pthread_t *created) {
  const Locked locked(Lock::Threads);
  if (thread.serial == serial && !thread.descriptor)
    setDescriptor(thread, *created);
}

void noteThreadNotCreated(KnownThread &thread) {
  const Locked locked(Lock::Threads);
  forget(thread);
}

void noteThreadStarted(KnownThread &thread, Range stack) {
  const Locked locked(Lock::Threads);
  if (!thread.descriptor)
    setDescriptor(thread, pthread_self());
  thread.stack = stack;
}

int giveUpResult(pthread_t descriptor, FunctionRef<int()> call) {
  // After the call, the descriptor may be a new thread's already.
  const uint64_t serial = serialOf(descriptor);
  const int error = call();
  const Locked locked(Lock::Threads);
  if (KnownThread *thread = find(descriptor); !error && thread && thread->serial == serial)
    thread->isJoinable = false;
  return error;
}

const KnownThread *knownThread(Address descriptor) { return find(descriptor); }

void forEachKnownThread(FunctionRef<void(const KnownThread &)> visit) {
  for (const List<KnownThread> &bucket : buckets)
    for (const KnownThread *thread = bucket.first; thread; thread = thread->next)
      visit(*thread);
}

} // namespace heapwarden
