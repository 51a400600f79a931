#include "runtime/check/quarantine/quarantine.h"

#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/thread_state.h"
#include "runtime/heap/large.h"
#include "runtime/heap/runs.h"
#include "runtime/platform/lock.h"

namespace heapwarden {
namespace {

class Queue {
public:
  constexpr Queue(size_t mostBlocks, size_t mostBytes)
      : capacity(mostBlocks), mostBytes(mostBytes) {}

  void add(const Block &block) {
    const size_t bytes = bytesHeldBy(*block.span);
    while (bytes <= mostBytes) {
      if (tryPush(block, bytes))
        return;
      if (!recycleOldest())
        break;
    }
    if (block.span->kind != SpanKind::Run)
      return recycleLarge(*block.span);
    const FreeSlot slot = slotOf(block);
    returnSlots({&slot, 1});
  }

  /// Small blocks go several at a time, so that threads meet less often at the locks.
  bool recycleOldest() {
    constexpr size_t mostAtOnce = 16;
    FreeSlot slots[mostAtOnce];
    size_t count = 0;
    Span *large = nullptr;
    {
      const Locked locked(Lock::Quarantine);
      while (front != back && count < mostAtOnce && !large) {
        const Block oldest = blockAt(users[front++ % capacity]);
        heldBytes -= bytesHeldBy(*oldest.span);
        if (oldest.span->kind == SpanKind::Run)
          slots[count++] = slotOf(oldest);
        else
          large = oldest.span;
      }
    }
    if (count)
      returnSlots({slots, count});
    if (large)
      recycleLarge(*large);
    return count || large;
  }

private:
  bool tryPush(const Block &block, size_t bytes) {
    const Locked locked(Lock::Quarantine);
    if (!users)
      users = static_cast<Address *>(allocatePermanent(capacity * sizeof(Address)));
    if (!users || back - front == capacity || heldBytes + bytes > mostBytes)
      return false;
    users[back++ % capacity] = block.user;
    heldBytes += bytes;
    return true;
  }

  const size_t capacity;
  const size_t mostBytes;
  Address *users = nullptr;
  size_t front = 0;
  size_t back = 0;
  size_t heldBytes = 0;
};

/// One for each kind of span, so that large blocks do not push out small ones. Sealed blocks hold
/// little but addresses, and so can wait longest, unless those are many.
constinit Queue smallBlocks(16384, 2 * mebibyte);
constinit Queue singles(32, 512 * kibibyte);
constinit Queue mappings(2, 4 * mebibyte);
constinit Queue sealed(1024, 48 * mebibyte);
constinit Queue vast(8, SIZE_MAX);

Queue &queueFor(const Span &span) {
  if (span.sealed)
    return span.inner.size() > 8 * mebibyte ? vast : sealed;
  return span.kind == SpanKind::Run      ? smallBlocks
         : span.kind == SpanKind::Single ? singles
                                         : mappings;
}

} // namespace

void quarantine(const Block &released, bool isEarly) {
  const Span &span = *released.span;
  if (span.kind == SpanKind::Run && !isEarly)
    if (const ThreadLease thread;
        thread && (thread->caches[span.sizeClass].canPut() ||
                   thread->caches[span.sizeClass].preparePut(span.sizeClass)))
      return thread->caches[span.sizeClass].put(slotOf(released));
  queueFor(span).add(released);
}

bool releaseIdleMemory(size_t topPad) {
  bool released = false;
  for (Queue *queue : {&smallBlocks, &singles, &mappings, &sealed, &vast})
    while (queue->recycleOldest())
      released = true;
  if (hasShadow)
    sweepIfWorthwhile();
  flushSlotCaches();
  return trimHeap(topPad) || released;
}

} // namespace heapwarden
