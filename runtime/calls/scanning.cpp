// The scanf family.
#include "runtime/calls/format_cursor.h"
#include "runtime/calls/formats.h"

namespace heapwarden::calls {
namespace {

/// A text is often scanned piece by piece, and each call is given all the rest. So a long one is
/// followed to its end only if its heap block does not end in a terminator.
template <class Char> void checkText(Call &call, Word &text) {
  constexpr size_t alwaysFollowed = 512;
  if (!isCheckable(text) || call.lengthOf<Char>(text, alwaysFollowed) < alwaysFollowed)
    return;
  if (const Block block = blockAt(text);
      block.record.inUse() && *pointerTo<Char>(block.bytes().end - sizeof(Char)))
    call.checkString<Char>(text);
}

template <class Char> void skipSet(FormatCursor<Char> &cursor) {
  cursor.take('^');
  cursor.take(']');
  while (*cursor.at && !cursor.take(']'))
    ++cursor.at;
}

template <class Char> size_t storedString(Address start) {
  return (lengthUpTo<Char>(start, unlimited) + 1) * sizeof(Char);
}

/// What a conversion has stored at `target`, or 0 if it is not known here.
size_t storedBytes(unsigned letter, size_t size, size_t width, Address target) {
  const bool isWide = size > sizeof(int) || letter == 'C' || letter == 'S';
  if (integerLetters.has(letter))
    return std::min(size, sizeof(long));
  // A long double's padding is not written.
  if (floatingLetters.has(letter))
    return size == sizeof(long double) ? 10 : std::max(size, sizeof(float));
  if (Letters("cC").has(letter))
    return std::max<size_t>(width, 1) * (isWide ? sizeof(wchar_t) : 1);
  if (Letters("sS[").has(letter))
    return isWide ? storedString<wchar_t>(target) : storedString<char>(target);
  return letter == 'p' ? sizeof(void *) : 0;
}

/// The arguments are all pointers.
Word argumentAt(ArgumentList arguments, size_t position) {
  while (--position)
    arguments.takeWord();
  return arguments.takeWord();
}

template <class Char>
void checkStored(Call &call, const Char *format, const ArgumentList all, int assigned) {
  ArgumentList rest = all;
  for (FormatCursor<Char> cursor{format}; cursor.nextConversion();) {
    const size_t position = cursor.takePosition();
    bool isSuppressed = false;
    while (*cursor.at == '*' || *cursor.at == '\'' || *cursor.at == 'I')
      isSuppressed |= *cursor.at++ == '*';
    const size_t width = cursor.takeNumber();
    const bool allocates = cursor.take('m');
    const size_t size = cursor.takeSize();
    const unsigned letter = cursor.takeLetter();
    // Before C99, glibc took %as for what is now %ms.
    if (!letter || (letter == 'a' && (cursor.take('s') || cursor.take('S') || cursor.take('['))))
      return;
    if (letter == '[')
      skipSet(cursor);
    if (isSuppressed)
      continue;
    // The result does not count %n.
    if (letter != 'n' && assigned-- == 0)
      return;
    const Address target = position ? argumentAt(all, position) : rest.takeWord();
    call.check(target, allocates ? sizeof(char *) : storedBytes(letter, size, width, target),
               Access::Write);
  }
}

} // namespace

template <class Char> Word scanFrom(Call &call, Source source) {
  if (source == Source::Text)
    checkText<Char>(call, call.words[0]);
  else if (source == Source::File)
    call.check(call.words[0], sizeof(int), Access::Read);
  Word *format = &call.words[source != Source::StandardInput];
  call.checkString<Char>(*format);
  const ArgumentList arguments = *pointerTo<ArgumentList>(format[1]);
  const int assigned = static_cast<int>(call.passOn());
  if (assigned >= 0)
    checkStored(call, pointerTo<Char>(*format), arguments, assigned);
  return assigned;
}

template Word scanFrom<char>(Call &, Source);
template Word scanFrom<wchar_t>(Call &, Source);

} // namespace heapwarden::calls
