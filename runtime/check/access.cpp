#include "runtime/check/access.h"

#include "runtime/finding/finding.h"
#include "runtime/stack/depot.h"

namespace heapwarden {

void reportAccess(Block block, const BadAccess &bad, Frame from) {
  if (!block)
    return;
  const Kind kind = !block.record.inUse()          ? Kind::UseAfterFree
                    : bad.bytes.begin < block.user ? Kind::Underrun
                                                   : Kind::Overrun;
  Finding finding(kind, block);
  finding.accessed = &eventAt(*resolveStack(from, nullptr).stack, {bad.site, bad.call, 0});
  finding.add("offset", static_cast<int64_t>(bad.bytes.begin - block.user));
  finding.addWord("access", bad.access == Access::Write ? "write" : "read");
  if (!bad.bytes.empty())
    finding.add("access_size", static_cast<int64_t>(bad.bytes.size()));
  finding.addWord("seen_by", bad.seenBy);
  if (kind != Kind::UseAfterFree)
    finding.drawn = &block;
  block.slot->replace(block.record, block.record.with(Record::reported, true));
  report(finding);
}

} // namespace heapwarden
