#include "runtime/check/release/release.h"

#include "runtime/check/damage.h"
#include "runtime/check/guard_pages.h"
#include "runtime/check/host_allocator.h"
#include "runtime/check/observers.h"
#include "runtime/check/quarantine/quarantine.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/check/release/expressions.h"
#include "runtime/check/release/last_holders.h"
#include "runtime/heap/large.h"
#include "runtime/heap/mappings.h"
#include "runtime/platform/linux/pages.h"

#include <utility>

namespace heapwarden {
namespace {

/// Undoes what the program may have done to the pages, which are written next and used again.
void reopenPages(const Block &block) {
  Span &span = *block.span;
  if (span.watched)
    stopWatching(span);
  if (span.kind == SpanKind::Mapped || (span.kind != SpanKind::Run && block.user % pageSize == 0))
    protectPages(span.kind == SpanKind::Single ? span.pages : span.inner, readWrite);
}

/// The expression that a hook saw for this pointer says more than the call does.
Event &eventOfCall(Address pointer, Form form, Caller caller) {
  if (const Record record = blockAt(pointer).record; record[Record::state] > State::Live)
    return eventWithId(record[Record::release]);
  Event *announced = takeUnplacedRelease(pointer);
  return announced ? *announced : ThreadLease().eventOf(caller, Action::call(form));
}

/// Whether the fast path could know the pair for clean by its signatures alone.
bool isMemorable(const Trial &trial) {
  return trial.verdict.matches && !trial.block.holdsPool() &&
         (trial.block.state() == State::Live || !trial.release.goesStraightToCall ||
          trial.release.cleanAtExpression == trial.release.pairWith(trial.origin(), {}));
}

/// The fast path's test, for blocks of any size and alignment.
bool isKnownClean(const Block &block, Address pointer, const Event &release,
                  const CallFacts &call) {
  if (!block.record.inUse() || pointer != block.user || block.holdsPool())
    return false;
  const Event &origin = eventWithId(block.record[Record::origin]);
  return release.isCleanAtCall(origin, call.family) &&
         call.size.value_or(block.size) == block.size &&
         (call.family == Family::Malloc || call.alignment == origin.call->action.alignment());
}

void judgeAndRetire(Address pointer, Event &event, const CallFacts &call, Caller caller) {
  // Where another thread changes the record first, the release is judged again.
  for (;;) {
    const Trial trial(pointer, event, call, caller);
    if (trial.verdict.outcome != Outcome::Release)
      return;
    if (isMemorable(trial))
      event.cleanAtCall.store(event.pairWith(trial.origin(), call.family),
                              std::memory_order_relaxed);
    if (retire(trial.block, event))
      return;
  }
}

} // namespace

void retireWithCare(Address user, Record judged, Event &release) {
  if (const Block block = blockAt(user);
      block.record.word != judged.word || !retire(block, release))
    judgeAndRetire(user, release, {eventWithId(judged[Record::origin]).served}, {});
}

void quarantineSmall(Address user) { quarantine(blockAt(user), false); }

bool retire(Block block, const Event &release) {
  Span &span = *block.span;
  const Record live = block.record;
  reopenPages(block);
  if (observerCount)
    tellReleasing(block.user);
  if (!claim(block))
    return false;
  if (live[Record::describesModule])
    forgetModuleOf(block.user);
  if (live[Record::isEarly])
    noteHeldBlocks(block, release);

  const bool sweeps = hasShadow;
  block.chunk().writeReleased();
  if (span.kind > SpanKind::Single && !isKeepable(span))
    sealMapping(span);
  if (sweeps && span.kind == SpanKind::Run)
    poisonSmallBlock({block.user, block.size});
  else if (sweeps)
    poisonLargeBlock(span);
  const size_t heldBytes = bytesHeldBy(span);
  block.update(live.released(release.id, sweeps));
  if (sweeps)
    countReleased(heldBytes);
  else
    quarantine(block, live[Record::isEarly]);
  return true;
}

void releaseInGeneral(Address pointer, Form form, size_t size, size_t alignment, Caller caller) {
  const ExpectedRelease expected =
      currentThread ? std::exchange(currentThread->expected, {}) : ExpectedRelease{};
  const Block block = blockAt(pointer);
  if (hostAllocator && !block)
    return hostAllocator.release(pointerTo(pointer));
  const CallFacts call{familyOf(form), size == noSize ? std::nullopt : std::optional(size),
                       alignment};
  const bool isExpected = expected.pointer == pointer;
  Event &event = isExpected && block.state() <= State::Live ? *expected.event
                                                            : eventOfCall(pointer, form, caller);
  if (isKnownClean(block, pointer, event, call) && retire(block, event))
    return;
  if (!isExpected || judgeExpression(pointer, *expected.event))
    judgeAndRetire(pointer, isExpected ? eventOfCall(pointer, form, caller) : event, call, caller);
}

} // namespace heapwarden
