// Reading and writing the shadow.
#include "runtime/heap/shadow.h"

#include "runtime/platform/linux/pages.h"

#include <algorithm>

namespace heapwarden {
namespace {

const int8_t *firstNonZero(const int8_t *at, const int8_t *end) {
  for (uint64_t words[4]; end - at >= static_cast<ptrdiff_t>(sizeof words); at += sizeof words) {
    __builtin_memcpy(words, at, sizeof words);
    if (words[0] | words[1] | words[2] | words[3])
      break;
  }
  for (uint64_t word; end - at >= static_cast<ptrdiff_t>(sizeof word); at += sizeof word) {
    __builtin_memcpy(&word, at, sizeof word);
    if (word)
      break;
  }
  while (at != end && !*at)
    ++at;
  return at;
}

} // namespace

Address firstPoisoned(Range bytes) {
  // A length that is negative, or the like, must not lead past the shadow's own end.
  const Address end = std::min(bytes.end, Address{1} << addressBits);
  if (bytes.begin >= end)
    return bytes.end;
  const int8_t *stop = shadowOf(end - 1) + 1;
  const int8_t *found = firstNonZero(shadowOf(bytes.begin), stop);
  if (found == stop)
    return bytes.end;
  const Address granule = (addressOf(found) - shadowOffset) * granuleBytes;
  return std::clamp(granule + std::max<int8_t>(*found, 0), bytes.begin, bytes.end);
}

Poison poisonAt(Address address) {
  const int8_t *shadow = shadowOf(address);
  return static_cast<Poison>(shadow[0] > 0 ? std::min<int8_t>(shadow[1], 0) : shadow[0]);
}

void poison(Range bytes, Poison why) {
  if (!bytes.empty())
    memset(shadowOf(bytes.begin), static_cast<int>(why),
           shadowOf(bytes.end - 1) + 1 - shadowOf(bytes.begin));
}

void unpoison(Range bytes) {
  memset(shadowOf(bytes.begin), 0, bytes.size() / granuleBytes);
  if (bytes.end % granuleBytes)
    *shadowOf(bytes.end) = static_cast<int8_t>(bytes.end % granuleBytes);
}

void clearShadow(Range bytes) {
  constexpr size_t worthACall = 32 * kibibyte;
  const auto clear = [](Address begin, Address end) {
    // Pages that were never written stay so.
    if (const int8_t *first = firstNonZero(pointerTo<int8_t>(begin), pointerTo<int8_t>(end));
        addressOf(first) != end)
      memset(pointerTo(addressOf(first)), 0, end - addressOf(first));
  };
  const Range shadow{addressOf(shadowOf(roundUp(bytes.begin, granuleBytes))),
                     addressOf(shadowOf(bytes.end))};
  if (shadow.empty())
    return;
  if (shadow.size() < worthACall + pageSize)
    return clear(shadow.begin, shadow.end);
  const Range pages{roundUp(shadow.begin, pageSize), roundDown(shadow.end, pageSize)};
  clear(shadow.begin, pages.begin);
  clear(pages.end, shadow.end);
  if (isShadowOnDemand())
    unmapPages(pages);
  else if (advisePages(pages, MADV_DONTNEED) != 0)
    clear(pages.begin, pages.end);
}

} // namespace heapwarden
