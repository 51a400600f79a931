// The functions that read a string only as far as they must. Most are called first, since their
// result tells how far that was.
#pragma once

#include "runtime/calls/call.h"

#include <type_traits>
#include <utility>

// libFuzzer learns the words that a program looks for through these.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void
__sanitizer_weak_hook_memcmp(heapwarden::Address pc, heapwarden::Word left, heapwarden::Word right,
                             size_t size, int result);
[[gnu::weak, gnu::visibility("default")]] void
__sanitizer_weak_hook_strncmp(heapwarden::Address pc, heapwarden::Word left, heapwarden::Word right,
                              size_t limit, int result);
[[gnu::weak, gnu::visibility("default")]] void
__sanitizer_weak_hook_strstr(heapwarden::Address pc, heapwarden::Word text, heapwarden::Word wanted,
                             heapwarden::Word result);
}

namespace heapwarden::calls {

template <class Char = char> Word measures(Call &call) {
  return call.lengthOf<Char>(call.words[0]);
}
template <class Char = char> Word measuresUpTo(Call &call) {
  return call.lengthOf<Char>(call.words[0], call.words[1]);
}

/// Long ranges often differ early, and are then compared in no time.
constexpr size_t closelyCompared = 4096;

/// memcmp may read all of both ranges, wherever they differ.
Word compareMemory(Call &call, size_t unit);
template <class Char = char> Word compares(Call &call) { return compareMemory(call, sizeof(Char)); }

enum class Case : bool { Counts, Ignored };
template <class Char> Word compareStrings(Call &call, size_t limit, Case letterCase);
template <class Char = char, Case letterCase = Case::Counts> Word comparesStrings(Call &call) {
  return compareStrings<Char>(call, unlimited, letterCase);
}
template <class Char = char, Case letterCase = Case::Counts> Word comparesStringsUpTo(Call &call) {
  return compareStrings<Char>(call, call.words[2], letterCase);
}

/// Checks from the first argument through the character at `last`.
template <class Char> void checkThrough(Call &call, Address last) {
  call.check(call.words[0], last + sizeof(Char) - call.words[0], Access::Read);
}

/// memchr.
template <class Char = char> Word findsInMemory(Call &call) {
  const Word found = call.passOn();
  if (found)
    checkThrough<Char>(call, found);
  else
    call.check(call.words[0], bytesOf(call.words[2], sizeof(Char)), Access::Read);
  return found;
}

Word findsLastInMemory(Call &call);
Word findsBytes(Call &call);

/// strchr, and with a second string, strpbrk.
enum class Wanted { Character, AnyOf, Text };
template <Wanted wanted, class Char = char> Word finds(Call &call) {
  const size_t wantedLength = wanted == Wanted::Character ? 0 : call.lengthOf<Char>(call.words[1]);
  const Word found = call.passOn();
  if (!found)
    call.lengthOf<Char>(call.words[0]);
  else if (wanted != Wanted::Text)
    checkThrough<Char>(call, found);
  else
    checkThrough<Char>(call, found + (wantedLength - 1) * sizeof(Char));
  if (wanted == Wanted::Text && sizeof(Char) == 1 && __sanitizer_weak_hook_strstr)
    __sanitizer_weak_hook_strstr(call.caller.frame().pc, call.words[0], call.words[1], found);
  return found;
}

/// strspn and strcspn.
template <class Char = char> Word spans(Call &call) {
  // With no characters to accept, strspn reads nothing.
  const bool hasSet = call.lengthOf<Char>(call.words[1]) != 0;
  const Word length = call.passOn();
  if (hasSet || length != 0)
    checkThrough<Char>(call, call.words[0] + length * sizeof(Char));
  return length;
}

/// strtok and its kin. Each call is checked through its own token only.
template <class Char = char> Word splits(Call &call) {
  call.lengthOf<Char>(call.words[1]);
  const Word token = call.passOn();
  const Address start = call.words[0] ? call.words[0] : token;
  if (start && (!token || call.check(start, token - start, Access::Read) == token - start))
    call.lengthOf<Char>(token ? token : start);
  return token;
}

/// strsep.
Word separates(Call &call);

/// strtol and its kin, which read one character past the number.
template <class Number = Word, class Char = char> Number parses(Call &call) {
  Address end = call.words[0];
  const Address givenEnd = std::exchange(call.words[1], addressOf(&end));
  const auto number = call.passOn<Number>();
  checkThrough<Char>(call, end);
  if (givenEnd && call.check(givenEnd, sizeof end, Access::Write) == sizeof end)
    *pointerTo<Address>(givenEnd) = end;
  return number;
}

/// atoi and its kin, which do not tell where the number ends.
void checkDecimal(Call &call, bool mayHaveFraction);
template <class Number = Word> Number parsesDecimal(Call &call) {
  checkDecimal(call, std::is_floating_point_v<Number>);
  return call.passOn<Number>();
}

} // namespace heapwarden::calls
