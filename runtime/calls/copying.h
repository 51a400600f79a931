// The functions that copy and fill. A faulty call does as much as is sound, so that the program
// goes on unharmed. A sound one is passed on, so that _FORTIFY_SOURCE has its say.
#pragma once

#include "runtime/calls/call.h"

namespace heapwarden::calls {

enum class Returns : bool { Start, End };
enum class Overlap : bool { Forbidden, Allowed };

Word copyMemory(Call &call, size_t unit, Overlap overlap, Returns returns);
template <class Char = char, Overlap overlap = Overlap::Forbidden, Returns returns = Returns::Start>
Word copies(Call &call) {
  return copyMemory(call, sizeof(Char), overlap, returns);
}
template <class Char = char> constexpr auto moves = copies<Char, Overlap::Allowed>;
template <class Char = char>
constexpr auto copiesToEnd = copies<Char, Overlap::Forbidden, Returns::End>;

/// bcopy, whose source comes first.
Word movesBackwards(Call &call);

/// memccpy.
Word copiesUntil(Call &call);

/// `count` is the place of that argument.
template <size_t count, class Char = char> Word fills(Call &call) {
  const size_t size = bytesOf(call.words[count], sizeof(Char));
  call.words[count] = call.check(call.words[0], size, Access::Write) / sizeof(Char);
  return call.passOn();
}

/// What the third argument means.
enum class Limit {
  None,
  /// So many characters are written, the last of them as padding: strncpy.
  Padded,
  /// At most so many are copied, and then a terminator: strncat.
  OfSource,
  /// The target holds at most so many, and the result is the length that was tried: strlcpy.
  OfTarget,
};
enum class Place : bool { Start, End };

template <class Char> Word copyString(Call &call, Place place, Limit limit, Returns returns);
template <Limit limit, class Char = char, Returns returns = Returns::Start>
Word copiesString(Call &call) {
  return copyString<Char>(call, Place::Start, limit, returns);
}
template <Limit limit, class Char = char> Word appendsString(Call &call) {
  return copyString<Char>(call, Place::End, limit, Returns::Start);
}

} // namespace heapwarden::calls
