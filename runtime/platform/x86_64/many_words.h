// Looking at many words at once.
#pragma once

#include "runtime/platform/x86_64/peek.h"

#include <emmintrin.h>

namespace heapwarden {

using SixteenBytes = int8_t __attribute__((vector_size(16)));

/// The lowest 7 bits of each of 16 words.
[[gnu::always_inline]] inline SixteenBytes lowBitsOfSixteenWords(Address words) {
  const auto four = [](Address at) {
    const __m128 lowHalves = _mm_shuffle_ps(_mm_loadu_ps(pointerTo<float>(at)),
                                            _mm_loadu_ps(pointerTo<float>(at + 16)), 0x88);
    return _mm_and_si128(_mm_castps_si128(lowHalves), _mm_set1_epi32(0x7f));
  };
  return reinterpret_cast<SixteenBytes>(
      _mm_packs_epi16(_mm_packs_epi32(four(words), four(words + 32)),
                      _mm_packs_epi32(four(words + 64), four(words + 96))));
}

/// A bit for each byte of a comparison's result, the first byte's lowest.
inline uint64_t bitsOf(SixteenBytes truths) {
  return static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(truths)));
}

/// Tells quickly that none of some words points into either of two ranges. It compares only the 16
/// bits below a pointer's tag.
class PointerSieve {
public:
  static constexpr size_t bytes = 64;

  PointerSieve(Range first, Range second) : tests{Test(first), Test(second)} {}

  /// The words are read as by `peek`.
  [[gnu::always_inline]] bool mayPass(Address words) const {
    const auto four = [](Address at) {
      return _mm_castps_si128(_mm_shuffle_ps(peekSixteen(at), peekSixteen(at + 16), 0xdd));
    };
    const auto keys = reinterpret_cast<Keys>(_mm_or_si128(
        _mm_and_si128(four(words), _mm_set1_epi32(0xffff)), _mm_slli_epi32(four(words + 32), 16)));
    return bitsOf(tests[0].passes(keys) | tests[1].passes(keys));
  }

private:
  using Keys = uint16_t __attribute__((vector_size(16)));
  using SignedKeys = int16_t __attribute__((vector_size(16)));

  /// The processor compares only signed numbers, so the range is moved to the lowest of those.
  struct Test {
    explicit Test(Range range) {
      const Address first = range.begin >> 32;
      const Address count = range.empty() ? 0 : ((range.end - 1) >> 32) - first + 1;
      shift += static_cast<uint16_t>(0x8000 - first);
      end += static_cast<int16_t>(0x8000 + count);
    }
    SixteenBytes passes(Keys keys) const {
      return reinterpret_cast<SixteenBytes>(reinterpret_cast<SignedKeys>(keys + shift) < end);
    }

    Keys shift{};
    SignedKeys end{};
  };

  Test tests[2];
};

} // namespace heapwarden
