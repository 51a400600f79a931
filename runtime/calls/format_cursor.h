// The parts of a conversion that the formats of printf and scanf have in common.
#pragma once

#include "runtime/base/address.h"

#include <algorithm>
#include <climits>
#include <string_view>

namespace heapwarden::calls {

/// A set of the letters from A to z, which is tested without a search.
struct Letters {
  consteval explicit Letters(std::string_view letters) {
    for (const char letter : letters)
      bits |= uint64_t{1} << (letter - 'A');
  }
  constexpr bool has(unsigned letter) const {
    return letter - 'A' < 64 && bits >> (letter - 'A') & 1;
  }

  uint64_t bits = 0;
};
constexpr Letters integerLetters("bBdinouxX");
constexpr Letters floatingLetters("aAeEfFgG");

template <class Char> struct FormatCursor {
  /// Goes past the % of the next conversion, if there is one.
  bool nextConversion() {
    for (;; at += 2) {
      while (*at != '%' && *at)
        ++at;
      if (!*at || at[1] != '%')
        return take('%');
    }
  }

  bool take(char wanted) {
    const bool isThere = *at == wanted;
    at += isThere;
    return isThere;
  }

  /// The conversion's letter, or 0 at the format's end.
  unsigned takeLetter() { return *at ? static_cast<std::make_unsigned_t<Char>>(*at++) : 0; }

  bool atDigit() const { return *at >= '0' && *at <= '9'; }

  size_t takeNumber() {
    size_t number = 0;
    while (atDigit())
      number = std::min<size_t>(number * 10 + (*at++ - '0'), INT_MAX);
    return number;
  }

  /// The 2 of "2$", or 0.
  size_t takePosition() {
    const Char *start = at;
    if (const size_t position = takeNumber(); take('$'))
      return position;
    at = start;
    return 0;
  }

  /// The size of the integer that a length modifier stands for, or of a long double for L, q and
  /// ll.
  size_t takeSize() {
    switch (*at++) {
    case 'h':
      return take('h') ? sizeof(char) : sizeof(short);
    case 'l':
      return take('l') ? sizeof(long double) : sizeof(long);
    case 'L':
    case 'q':
      return sizeof(long double);
    case 'j':
    case 't':
    case 'z':
    case 'Z':
      return sizeof(long);
    case 'w':
      return take('f') ? (takeNumber() == 8 ? 1 : sizeof(long)) : takeNumber() / 8;
    default:
      --at;
      return sizeof(int);
    }
  }

  const Char *at;
};

} // namespace heapwarden::calls
