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
  finding.add(Field::Offset, bad.bytes.begin - block.user);
  finding.add(Field::Access, bad.access);
  if (!bad.bytes.empty())
    finding.add(Field::AccessSize, bad.bytes.size());
  finding.add(Field::SeenBy, bad.seenBy);
  if (kind != Kind::UseAfterFree)
    finding.drawn = &block;
  block.slot->replace(block.record, block.record.with(Record::reported, true));
  report(finding);
}

void explainWildPointer(const ucontext_t &context) {
  const Unwinder unwinder(context);
  if (std::ranges::none_of(unwinder.registers, isReleasedPattern))
    return;
  // The pointer to the released block may still be in a register too.
  const auto *stale = std::ranges::find_if(unwinder.registers, [](Address value) {
    const Block block = blockAt(value);
    return block.state() == State::Released && block.bytes().contains(value);
  });
  const Block block = stale != std::end(unwinder.registers) ? blockAt(*stale) : Block();
  if (block.record[Record::reported] || (!block && hasReported(Kind::UseAfterFree)))
    return;
  Finding finding(Kind::UseAfterFree, block);
  finding.accessed = &eventAt(*resolveStack(unwinder.frame(), nullptr).stack, {});
  finding.add(Field::Access, Access::Read);
  finding.add(Field::SeenBy, SeenBy::ReleasedPattern);
  report(finding);
}

} // namespace heapwarden
