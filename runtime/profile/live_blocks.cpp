#include "runtime/profile/live_blocks.h"

#include "runtime/heap/runs.h"
#include "runtime/heap/walk.h"
#include "runtime/platform/lock.h"

namespace heapwarden {

Usage countLiveBlocks(LastingVector<Usage> &byOrigin) {
  std::ranges::fill(byOrigin, Usage());
  Usage total;
  // These keep the spans as they are. Threads go on using the slots in them.
  const Locked mappings(Lock::Mappings);
  const Locked pages(Lock::Pages);
  forEachSpan([&](const Span &span) {
    if (span.kind == SpanKind::Run && isEmptyRun(span))
      return;
    constexpr uint64_t alike = Record::state.mask | Record::size.mask | Record::origin.mask;
    for (const RecordSlot *slot = span.records, *end = slot + span.slotCount; slot != end;) {
      // Neighbours mostly come from one place, and are added up at once.
      const RecordSlot *first = slot++;
      const Record record = first->load();
      if (!record.inUse())
        continue;
      while (slot != end && !((slot->load().word ^ record.word) & alike))
        ++slot;
      const size_t blocks = slot - first;
      const size_t bytes = blocks * (span.size + record[Record::size]);
      total = {total.bytes + bytes, total.blocks + blocks};
      if (const uint32_t origin = record[Record::origin];
          origin < byOrigin.size() || byOrigin.resize(origin + 1))
        byOrigin[origin] = {byOrigin[origin].bytes + bytes, byOrigin[origin].blocks + blocks};
    }
  });
  return total;
}

} // namespace heapwarden
