// Looking at 16 bytes at once.
#pragma once

#include "runtime/platform/x86_64/address_space.h"

#include <algorithm>
#include <emmintrin.h>

namespace heapwarden {

/// Whether reading them may touch a page that the string does not reach.
inline bool sixteenCrossPage(Address start) {
  return static_cast<uint32_t>(start) % pageSize > pageSize - 16;
}

inline __m128i sixteenAt(Address start) { return _mm_loadu_si128(pointerTo<__m128i>(start)); }

/// A bit for each byte that is zero, the first byte's lowest.
inline unsigned zerosIn(__m128i bytes) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
}

/// A bit for each place where the strings differ or end.
inline unsigned stopsOfComparison(Address left, Address right) {
  const __m128i bytes = sixteenAt(left);
  return zerosIn(_mm_min_epu8(bytes, _mm_cmpeq_epi8(bytes, sixteenAt(right))));
}

/// The first place where the strings differ or end, or `last` if that comes sooner.
[[gnu::always_inline]] inline size_t firstStop(Address left, Address right, size_t last) {
  for (size_t index = 0; index < last;) {
    const size_t inBothPages =
        pageSize - std::max((left + index) % pageSize, (right + index) % pageSize);
    const size_t end = std::min(index + roundDown(inBothPages, 16), last);
    for (; index < end; index += 16)
      if (const unsigned stops = stopsOfComparison(left + index, right + index))
        return std::min(index + __builtin_ctz(stops), last);
    for (const size_t edge = std::min(end + inBothPages % 16, last); index < edge; ++index)
      if (const char byte = pointerTo<char>(left)[index];
          !byte || byte != pointerTo<char>(right)[index])
        return index;
  }
  return last;
}

} // namespace heapwarden
