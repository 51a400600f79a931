#include "runtime/calls/call.h"

#include "runtime/heap/large.h"

namespace heapwarden::calls {
namespace {

/// Unlimited outside the heap.
size_t roomInBlock(Address start) {
  const Block block = blockAt(start);
  if (!block)
    return unlimited;
  return block.record.inUse() && block.bytes().contains(start) ? block.bytes().end - start : 0;
}

} // namespace

size_t roomAt(Address start, size_t bound) {
  constexpr size_t cheapToScan = 512;
  constexpr size_t mostToScan = 4096;
  if (!isCheckable(start))
    return bound;
  poisonIfSealed(start);
  if (bound > cheapToScan)
    if (const size_t room = roomInBlock(start); room != unlimited)
      return std::min(room, bound);
  const size_t scanned = std::min(bound, mostToScan);
  return isUnpoisoned(start, scanned) ? bound : firstPoisoned({start, start + scanned}) - start;
}

[[gnu::noinline]] size_t Call::judge(Address start, size_t size, Access access) {
  const size_t sound = judgeCall({start, start + size}, access, name, caller);
  faults += sound < size;
  return sound;
}

size_t Call::check(Address start, size_t size, Access access) {
  poisonIfSealed(start);
  return !isCheckable(start) || isUnpoisoned(start, size) ? size : judge(start, size, access);
}

size_t Call::checkRoughly(Address start, size_t size, size_t closely, Access access) {
  const bool isPlainlySound = size > closely && isCheckable(start) && roomInBlock(start) >= size &&
                              isUnpoisoned(start, closely);
  return isPlainlySound ? size : check(start, size, access);
}

/// What follows the first bad character is chance, so the finding ends there.
[[gnu::noinline]] size_t Call::judgeString(Address string, size_t size, size_t unit) {
  for (Address bad = string; (bad = firstPoisoned({bad, string + size})) != string + size; ++bad) {
    const size_t bytes = roundUp(bad + 1 - string, unit);
    if (const size_t sound = judge(string, bytes, Access::Read); sound < bytes)
      return sound;
  }
  return size;
}

template <class Char> size_t Call::lengthOf(Address string, size_t limit) {
  // A released block may have given up its pages.
  if (limit == 0 || (*shadowOf(string) < 0 && judgeString(string, sizeof(Char), sizeof(Char)) == 0))
    return 0;
  const size_t length = lengthUpTo<Char>(string, limit);
  const size_t size = (length + (length != limit)) * sizeof(Char);
  if (isUnpoisoned(string, size)) [[likely]]
    return length;
  return std::min(length, judgeString(string, size, sizeof(Char)) / sizeof(Char));
}

template <class Char> void Call::checkString(Word &string, size_t limit) {
  static constexpr Char empty = 0;
  const unsigned before = faults;
  if (isCheckable(string))
    lengthOf<Char>(string, limit);
  if (faults != before && blockAt(string))
    string = addressOf(&empty);
}

template size_t Call::lengthOf<char>(Address, size_t);
template size_t Call::lengthOf<wchar_t>(Address, size_t);
template void Call::checkString<char>(Word &, size_t);
template void Call::checkString<wchar_t>(Word &, size_t);

} // namespace heapwarden::calls
