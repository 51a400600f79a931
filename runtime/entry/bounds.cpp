// The checks of --bounds. access_abi.h describes the arguments.
#include "runtime/check/access.h"
#include "runtime/include/heapwarden/access_abi.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"

using namespace heapwarden;

namespace {

/// An access that has left its block goes here, so that it tramples no neighbour.
char sink[64 * kibibyte];

struct Subscript {
  Range element() const { return {base + index * size, base + index * size + size}; }
  bool has(__heapwarden_use flag) const { return use & flag; }

  long index;
  Address base;
  size_t size;
  size_t count;
  int use;
};

/// Code that indexes from 1, or from any other origin, keeps a base that is outside its block.
bool holds(const Block &block, Address base) {
  return block.record.inUse() && base - block.user <= block.size;
}

/// The block may be too short for its last element, of which the program then uses only the start.
bool touches(const Block &block, Range element) {
  return element.begin < block.user + block.size && element.end > block.user;
}

bool isSound(const Subscript &subscript, const Block &block) {
  const bool binds = subscript.has(__heapwarden_use_bind);
  if (subscript.count != HEAPWARDEN_UNCOUNTED)
    return static_cast<size_t>(subscript.index) <
           subscript.count + subscript.has(__heapwarden_use_string) + binds;
  return !holds(block, subscript.base) || touches(block, subscript.element()) ||
         (binds && subscript.element().begin == block.user + block.size);
}

/// The index that leads from the base to the sink, if an element fits there.
long indexOfSink(const Subscript &subscript) {
  if (subscript.size == 0 || subscript.size > sizeof sink / 3)
    return subscript.index;
  return static_cast<long>(addressOf(sink) - subscript.base) / static_cast<long>(subscript.size) +
         1;
}

/// Whether the compiler's own check will stop the access, and blame the right object. It knows
/// more: which member is accessed, or which variable is near.
bool meetsOwnPoison(const Subscript &subscript, const Block &block) {
  constexpr size_t farthest = 4 * kibibyte;
  const Range element = subscript.element();
  if (!hasShadow || element.begin - subscript.base + farthest > 2 * farthest)
    return false;
  return std::ranges::all_of(std::array{element.begin, element.end - 1}, [&](Address byte) {
    return !isUnpoisoned(byte, 1) && blockAt(byte).slot == block.slot;
  });
}

void reportFault(const Subscript &subscript, const Block &block, Caller caller) {
  const ErrnoKeeper keeper;
  const Range element = subscript.element();
  const BadAccess bad{
      {element.begin, subscript.has(__heapwarden_use_part) ? element.begin : element.end},
      subscript.has(__heapwarden_use_write) ? Access::Write : Access::Read,
      SeenBy::Bounds};
  if (subscript.count == HEAPWARDEN_UNCOUNTED || (block && !block.record.inUse()))
    return reportAccess(block, bad, caller.frame());
  Finding finding = findingAbout(subscript.index < 0 ? Kind::Underrun : Kind::Overrun, block,
                                 block ? block.user : 0, bad, accessEvent(bad, caller.frame()));
  finding.add(Field::Index, subscript.index);
  finding.add(Field::IndexLimit, subscript.count);
  report(finding);
}

[[gnu::cold, gnu::noinline]] long judgeFault(const Subscript &subscript, Caller caller) {
  const Block block = blockAt(subscript.base);
  // A signal handler may have interrupted the runtime.
  if (holdsLock() || meetsOwnPoison(subscript, block))
    return subscript.index;
  reportFault(subscript, block, caller);
  const bool staysInBlock = holds(block, subscript.base) && touches(block, subscript.element());
  return staysInBlock ? subscript.index : indexOfSink(subscript);
}

} // namespace

HEAPWARDEN_HOOK unsigned long __heapwarden_room(const volatile void *base) {
  const Block block = blockAt(addressOf(base));
  return holds(block, addressOf(base)) ? block.user + block.size - addressOf(base) : ~0ul;
}

HEAPWARDEN_HOOK long __heapwarden_subscript(long index, const volatile void *base,
                                            unsigned long size, unsigned long count, int use) {
  const Subscript subscript{index, addressOf(base), size, count, use};
  if (isSound(subscript, blockAt(subscript.base))) [[likely]]
    return index;
  return judgeFault(subscript, thisCaller());
}
