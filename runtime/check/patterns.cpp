#include "runtime/check/patterns.h"

#include "runtime/finding/finding.h"
#include "runtime/stack/depot.h"

namespace heapwarden {

void reportUseOfReleasedPattern(const Block &source, Event &use) {
  Finding finding(Kind::UseAfterFree, source);
  finding.accessed = &use;
  finding.add(Field::Access, Access::Read);
  finding.add(Field::SeenBy, SeenBy::ReleasedPattern);
  if (const uint32_t earlier =
          std::max(lastFindingOf(Kind::UseAfterFree), lastFindingOf(Kind::DoubleFree)))
    finding.add(Field::Follows, earlier);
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
  reportUseOfReleasedPattern(stale != std::end(unwinder.registers) ? blockAt(*stale) : Block(),
                             eventAt(*resolveStack(unwinder.frame(), nullptr).stack, {}));
}

bool usesFreshPattern(const ucontext_t &context) {
  return std::ranges::any_of(Unwinder(context).registers, isFreshPattern);
}

} // namespace heapwarden
