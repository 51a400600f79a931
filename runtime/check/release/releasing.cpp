// Acting on the verdict about a delete-expression, before any destructor runs or a count is read.
#include "runtime/check/damage.h"
#include "runtime/check/release/expressions.h"
#include "runtime/check/release/release.h"
#include "runtime/check/release/release_faults.h"
#include "runtime/check/reported_writes.h"
#include "runtime/event/array_count.h"

#include <utility>

namespace heapwarden {
namespace {

/// Its pointer is inverted, or the leak scan would take it for a reference.
constinit thread_local ExpectedRelease unplaced;

/// The count stands right before the first element, in the place of a front guard.
void restoreArrayCount(const Block &block, Address firstElement) {
  size_t &count = arrayCountBefore(firstElement);
  const size_t elements = arrayShapeOf(block).value_or(ArrayShape{0, count}).elements;
  if (count == elements)
    return;
  // A longer write has damaged the header too, and is reported for that.
  if (!takeReportedWrites({addressOf(&count), firstElement}) && !inspect(block))
    reportDamagedArrayCount(block);
  count = elements;
}

bool goesStraightToCall(const Action &action) {
  constexpr uint64_t telling =
      __heapwarden_global_delete | __heapwarden_has_destructor | __heapwarden_may_destroy;
  return action.form() == __heapwarden_form_free ||
         ((action.traits & telling) == __heapwarden_global_delete && operatorsAreOurs);
}

bool announce(const Trial &trial) {
  const Block &block = trial.block;
  const Event &origin = trial.origin();
  if (trial.verdict.matches && origin.isNewExpression() && origin.action.countBytes() &&
      trial.pointer != block.user)
    restoreArrayCount(block, trial.pointer);
  if (trial.verdict.matches && trial.pointer == block.user && !block.holdsPool())
    trial.release.cleanAtExpression.store(trial.release.pairWith(origin, {}),
                                          std::memory_order_relaxed);
  return block.slot->replace(block.record, block.record.announced(trial.release.id));
}

} // namespace

int announceRelease(Address pointer, Event &release) {
  if (const SmallBlock block(pointer); block) [[likely]] {
    const Record record = block.slot().load();
    if (record.isPlainly(State::Live, Record::holdsPool, Record::alignShift) &&
        release.cleanAtExpression.load(std::memory_order_relaxed) ==
            release.pairWith(eventWithId(record[Record::origin]), {}) &&
        block.slot().replaceFresh(record, record.announced(release.id))) [[likely]]
      return true;
  }
  return judgeExpression(pointer, release);
}

int noteUnguessedReleasing(Address pointer, const char *site, const char *type, uint64_t traits) {
  Event &release = ThreadLease().eventOf(thisCaller(), {site, type, traits});
  if (!release.goesStraightToCall && goesStraightToCall(release.action))
    release.goesStraightToCall = true;
  return currentThread ? noteReleasing(pointer, *currentThread, release)
                       : judgeExpression(pointer, release);
}

int judgeExpression(Address pointer, Event &release) {
  // Where another thread changes the record first, the release is judged again.
  for (;;) {
    const Trial trial(pointer, release);
    switch (trial.verdict.outcome) {
    case Outcome::Refuse:
      return false;
    case Outcome::Pass:
      if (trial.block.state() <= State::Live && !trial.poolObject)
        unplaced = {~pointer, &release};
      return true;
    case Outcome::Announce:
      if (announce(trial))
        return true;
      break;
    case Outcome::Excuse:
      trial.block.slot->amend([&](Record record) { return record.excused(release.id); });
      return true;
    case Outcome::Release:
      if (retire(trial.block, release))
        return false;
    }
  }
}

Event *takeUnplacedRelease(Address pointer) {
  return unplaced.pointer == ~pointer ? std::exchange(unplaced, {}).event : nullptr;
}

} // namespace heapwarden
