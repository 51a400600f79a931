#include "runtime/calls/call.h"

namespace heapwarden::calls {
namespace {

constexpr size_t nearBytes = 7 * granuleBytes;

size_t openBytes(Address start, size_t bound) {
  const size_t near = openBytesNear(start);
  if (near >= bound || near <= nearBytes)
    return std::min(near, bound);
  return firstPoisoned({start, start + std::min(bound, unlimited - start)}) - start;
}

/// Unlimited outside the heap.
size_t roomInBlock(Address start) {
  const Block block = blockAt(start);
  if (!block)
    return unlimited;
  return block.record.inUse() && block.bytes().contains(start) ? block.bytes().end - start : 0;
}

} // namespace

size_t roomAt(Address start, size_t bound) {
  constexpr size_t cheapToScan = 256;
  constexpr size_t mostToScan = 4096;
  if (!isCheckable(start))
    return bound;
  if (bound > cheapToScan)
    if (const size_t room = roomInBlock(start); room != unlimited)
      return std::min(room, bound);
  const size_t open = openBytes(start, std::min(bound, mostToScan));
  return open == mostToScan ? bound : open;
}

size_t Call::check(Address start, size_t size, Access access) {
  if (!isCheckable(start) || openBytes(start, size) == size) [[likely]]
    return size;
  const Range bytes{start, start + std::min(size, unlimited - start)};
  const size_t sound = judgeCall(bytes, access, name, caller);
  faults += sound < size;
  return sound;
}

size_t Call::checkRoughly(Address start, size_t size, size_t closely, Access access) {
  const bool isPlainlySound = size > closely && isCheckable(start) && roomInBlock(start) >= size &&
                              openBytes(start, closely) == closely;
  return isPlainlySound ? size : check(start, size, access);
}

template <class Char> size_t Call::lengthOf(Address string, size_t limit) {
  constexpr size_t longestStep = 16 * kibibyte;
  // The steps grow, so the shadow is read little further than the string.
  size_t length = 0;
  for (size_t step = nearBytes / sizeof(Char); length < limit;
       step = std::min(4 * step, longestStep)) {
    step = std::min(step, limit - length);
    const Address rest = string + length * sizeof(Char);
    const size_t open = openBytes(rest, step * sizeof(Char)) / sizeof(Char);
    const size_t found = lengthUpTo<Char>(rest, open);
    length += found;
    if (found < open)
      break;
    // Poison has come before the terminator. If it is stale, this clears it.
    if (const size_t bytes = (length + 1) * sizeof(Char);
        open < step && check(string, bytes, Access::Read) < bytes)
      break;
    if (open < step && *pointerTo<Char>(rest + open * sizeof(Char)) == 0)
      break;
    length += open < step;
  }
  return length;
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
