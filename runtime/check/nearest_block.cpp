#include "runtime/check/nearest_block.h"

#include "runtime/heap/shadow.h"

namespace heapwarden {
namespace {

/// A loop that has left its block runs on through the gaps and blocks beyond, perhaps by several
/// instructions in turn. Each keeps here where it was last. Both addresses are
/// inverted, or the leak scan would take them for references. Threads may garble an entry, which
/// then at worst names another block.
struct Stray {
  Address block;
  Address last;
};
constexpr unsigned strayBits = 4;
constinit Stray strays[size_t{1} << strayBits] = {};

/// Overruns are far commoner than underruns, and both commoner than either after a release.
size_t unlikelinessOf(const Block &block, Address address) {
  constexpr size_t ofReleased = 64;
  if (!block)
    return SIZE_MAX;
  if (block.bytes().contains(address))
    return 0;
  const size_t distance =
      address < block.user ? 2 * (block.user - address) : address - block.bytes().end;
  return distance + (block.record.inUse() ? 0 : ofReleased);
}

/// The block of a loop that has just run up to this byte, if any.
Block blockLeftBehind(Address poisoned) {
  for (const Stray &stray : strays) {
    const Block block = blockAt(~stray.block);
    const Address last = ~stray.last;
    if (block.record.inUse() && (last < block.user ? poisoned <= last : poisoned >= last) &&
        isNextStep(last, poisoned))
      return block;
  }
  return {};
}

Block nearestBlock(Address address) {
  const Block here = blockAt(address);
  if (!here.span)
    return {};
  Block best = here;
  for (const Side side : {Side::Before, Side::After})
    if (const Block other = neighbourOf(here, side);
        unlikelinessOf(other, address) < unlikelinessOf(best, address))
      best = other;
  return best;
}

} // namespace

bool isNextStep(Address from, Address to) {
  constexpr size_t farthest = 256 * kibibyte;
  constexpr size_t longestStride = 16;
  const Range between{std::min(from, to), std::max(from, to)};
  if (between.size() > farthest)
    return false;
  size_t passed = 0;
  for (Address at = between.begin; at < between.end && passed <= longestStride; at += granuleBytes)
    passed += *shadowOf(at) < 0 ? granuleBytes : 0;
  return passed <= longestStride;
}

Block blockMeantBy(Address start, Address poisoned, const Event &accessed) {
  Block block = blockLeftBehind(poisoned);
  if (!block)
    block = start != poisoned && blockAt(start).bytes().contains(start) ? blockAt(start)
                                                                        : nearestBlock(poisoned);
  strays[hashSlot(accessed.id, strayBits)] = {~block.user, ~poisoned};
  return block;
}

} // namespace heapwarden
