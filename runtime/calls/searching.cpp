#include "runtime/calls/searching.h"

#include "runtime/platform/processor.h"

namespace heapwarden::calls {
namespace {

/// Letters beyond ASCII count as different, so a comparison may be taken for shorter than it was.
template <class Char> Char folded(Char character, Case letterCase) {
  return letterCase == Case::Ignored && character >= 'A' && character <= 'Z'
             ? character + ('a' - 'A')
             : character;
}

/// How many characters a comparison reads: through the first difference or terminator.
template <class Char>
size_t comparedLength(Address left, Address right, size_t limit, Case letterCase) {
  for (size_t index = 0; index < limit; ++index) {
    // After a difference in case alone, more of the kind are likely.
    if (sizeof(Char) == 1 && index == 0)
      index = firstStop(left, right, limit - 1);
    const Char character = pointerTo<Char>(left)[index];
    if (!character ||
        folded(character, letterCase) != folded(pointerTo<Char>(right)[index], letterCase))
      return index + 1;
  }
  return limit;
}

} // namespace

Word compareMemory(Call &call, size_t unit) {
  const Address left = call.words[0];
  const Address right = call.words[1];
  const size_t size = bytesOf(call.words[2], unit);
  const size_t readable = call.checkRoughly(left, size, closelyCompared, Access::Read);
  const size_t sound =
      std::min(readable, call.checkRoughly(right, size, closelyCompared, Access::Read));
  // What lies beyond a local or a global is still there, and may decide the comparison as it did.
  if (call.faults && (blockAt(left) || blockAt(right)))
    call.words[2] = sound / unit;
  const Word result = call.passOn();
  if (__sanitizer_weak_hook_memcmp)
    __sanitizer_weak_hook_memcmp(call.caller.frame().pc, left, right, sound,
                                 static_cast<int>(result));
  return result;
}

template <class Char> Word compareStrings(Call &call, size_t limit, Case letterCase) {
  const Address left = call.words[0];
  const Address right = call.words[1];
  const size_t size = comparedLength<Char>(left, right, limit, letterCase) * sizeof(Char);
  call.check(left, size, Access::Read);
  call.check(right, size, Access::Read);
  const Word result = call.passOn();
  if (sizeof(Char) == 1 && __sanitizer_weak_hook_strncmp)
    __sanitizer_weak_hook_strncmp(call.caller.frame().pc, left, right, limit,
                                  static_cast<int>(result));
  return result;
}

template Word compareStrings<char>(Call &, size_t, Case);
template Word compareStrings<wchar_t>(Call &, size_t, Case);

Word findsLastInMemory(Call &call) {
  const Word found = call.passOn();
  const Address start = found ? found : call.words[0];
  call.check(start, call.words[0] + call.words[2] - start, Access::Read);
  return found;
}

Word findsBytes(Call &call) {
  call.check(call.words[2], call.words[3], Access::Read);
  const Word found = call.passOn();
  call.check(call.words[0], found ? found + call.words[3] - call.words[0] : call.words[1],
             Access::Read);
  return found;
}

Word separates(Call &call) {
  if (call.check(call.words[0], sizeof(char *), Access::Write) == sizeof(char *))
    call.check(*pointerTo<Address>(call.words[0]), 1, Access::Read);
  call.lengthOf<char>(call.words[1]);
  const Word token = call.passOn();
  if (token && !call.faults)
    call.lengthOf<char>(token);
  return token;
}

void checkDecimal(Call &call, bool mayHaveFraction) {
  const char *at = pointerTo<char>(call.words[0]);
  while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
    ++at;
  at += *at == '+' || *at == '-';
  while ((*at >= '0' && *at <= '9') || (*at == '.' && std::exchange(mayHaveFraction, false)))
    ++at;
  checkThrough<char>(call, addressOf(at));
}

} // namespace heapwarden::calls
