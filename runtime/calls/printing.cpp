// The printf family.
#include "runtime/calls/format_cursor.h"
#include "runtime/calls/formats.h"

#include <cstdio>
#include <cstdlib>
#include <optional>

namespace heapwarden::calls {
namespace {

enum class Passed : uint8_t { Unknown, Nothing, AsWord, AsDouble, AsLongDouble };

struct Conversion {
  Passed passed() const {
    if (integerLetters.has(letter) || Letters("cCpsS").has(letter))
      return Passed::AsWord;
    if (floatingLetters.has(letter))
      return size == sizeof(long double) ? Passed::AsLongDouble : Passed::AsDouble;
    return letter == 'm' ? Passed::Nothing : Passed::Unknown;
  }

  /// Positions count from 1. For a `*` or a conversion without one, they are 0.
  size_t position = 0;
  std::optional<size_t> widthPosition;
  std::optional<size_t> precisionPosition;
  size_t precision = unlimited;
  size_t size = 0;
  unsigned letter = 0;
};

template <class Char> bool isFlag(Char next) {
  return next == '-' || next == '+' || next == ' ' || next == '#' || next == '\'' || next == 'I' ||
         next == '0';
}

template <class Char>
[[gnu::always_inline]] inline Conversion takeConversion(FormatCursor<Char> &cursor) {
  Conversion conversion;
  // Most conversions have nothing before their length modifier.
  if (*cursor.at < 'a') {
    conversion.position = cursor.takePosition();
    while (isFlag(*cursor.at))
      ++cursor.at;
    if (cursor.take('*'))
      conversion.widthPosition = cursor.takePosition();
    cursor.takeNumber();
    if (cursor.take('.')) {
      if (cursor.take('*'))
        conversion.precisionPosition = cursor.takePosition();
      else
        conversion.precision = cursor.takeNumber();
    }
  }
  conversion.size = cursor.takeSize();
  conversion.letter = cursor.takeLetter();
  return conversion;
}

size_t precisionIn(Word argument) {
  const int precision = static_cast<int>(argument);
  return precision < 0 ? unlimited : precision;
}

template <class Char> void checkArgument(Call &call, const Conversion &conversion, Word &argument) {
  const size_t precision = conversion.precision;
  if (conversion.letter == 'n')
    call.check(argument, std::min(conversion.size, sizeof(long)), Access::Write);
  else if (conversion.letter == 's' && conversion.size <= sizeof(int))
    call.checkString<char>(argument, precision);
  else if (conversion.letter == 's' || conversion.letter == 'S')
    // In narrow output the precision counts bytes, and a character may make several.
    call.checkString<wchar_t>(argument, sizeof(Char) == 1 ? precision / MB_CUR_MAX : precision);
}

Word *takeArgument(ArgumentList &arguments, Passed passed) {
  if (passed == Passed::AsDouble)
    arguments.skipDouble();
  else if (passed == Passed::AsLongDouble)
    arguments.skipLongDouble();
  return passed == Passed::AsWord ? &arguments.takeWord() : nullptr;
}

/// Where an argument is kept depends on the types of all before it, so a first pass finds those.
template <class Char>
[[gnu::noinline]] void checkByPosition(Call &call, const Char *format, ArgumentList arguments) {
  constexpr size_t mostPositions = 64;
  Passed passed[mostPositions + 1] = {};
  const auto note = [&](std::optional<size_t> position, Passed how) {
    if (position && *position <= mostPositions)
      passed[*position] = how;
  };
  for (FormatCursor<Char> cursor{format}; cursor.nextConversion();) {
    const Conversion conversion = takeConversion(cursor);
    note(conversion.widthPosition, Passed::AsWord);
    note(conversion.precisionPosition, Passed::AsWord);
    if (conversion.passed() != Passed::Nothing)
      note(conversion.position, conversion.passed());
  }
  // Some arguments have no position.
  if (passed[0] != Passed::Unknown)
    return;

  Word *words[mostPositions + 1] = {};
  for (size_t position = 1; position <= mostPositions && passed[position] != Passed::Unknown;
       ++position)
    words[position] = takeArgument(arguments, passed[position]);
  const auto wordAt = [&](size_t position) {
    return position <= mostPositions ? words[position] : nullptr;
  };
  for (FormatCursor<Char> cursor{format}; cursor.nextConversion();) {
    Conversion conversion = takeConversion(cursor);
    if (conversion.precisionPosition) {
      const Word *precision = wordAt(*conversion.precisionPosition);
      conversion.precision = precision ? precisionIn(*precision) : 0;
    }
    if (Word *argument = wordAt(conversion.position))
      checkArgument<Char>(call, conversion, *argument);
  }
}

} // namespace

template <class Char> void checkPrinted(Call &call, Word &format, ArgumentList arguments) {
  call.checkString<Char>(format);
  if (!isCheckable(format))
    return;
  for (FormatCursor<Char> cursor{pointerTo<Char>(format)}; cursor.nextConversion();) {
    Conversion conversion = takeConversion(cursor);
    if (conversion.position || conversion.widthPosition > 0U || conversion.precisionPosition > 0U)
      return checkByPosition(call, pointerTo<Char>(format), arguments);
    if (conversion.widthPosition)
      arguments.takeWord();
    if (conversion.precisionPosition)
      conversion.precision = precisionIn(arguments.takeWord());
    const Passed passed = conversion.passed();
    // The program may have registered a conversion of its own, which takes any arguments.
    if (passed == Passed::Unknown)
      return;
    if (Word *argument = takeArgument(arguments, passed))
      checkArgument<Char>(call, conversion, *argument);
  }
}

template void checkPrinted<char>(Call &, Word &, ArgumentList);
template void checkPrinted<wchar_t>(Call &, Word &, ArgumentList);

namespace {

/// A call of vsprintf or one of its kin, which can be made more than once.
class BufferPrinting {
public:
  BufferPrinting(Call &call, Bounded bounded, Fortified fortified)
      : call(call), buffer(call.words[0]),
        bound(bounded == Bounded::Yes ? call.words[1] : unlimited),
        format(&call.words[1 + static_cast<int>(bounded) + 2 * static_cast<int>(fortified)]),
        objectSize(fortified == Fortified::Yes ? format[-1] : unlimited),
        arguments(*pointerTo<ArgumentList>(format[1])) {}

  int asGiven() {
    *pointerTo<ArgumentList>(format[1]) = arguments;
    return static_cast<int>(call.passOn());
  }

  int within(Address to, size_t room) const {
    va_list copy;
    __builtin_memcpy(copy, &arguments, sizeof arguments);
    return vsnprintf(pointerTo<char>(to), room, pointerTo<char>(*format), copy);
  }

  /// Checks the output of so many characters. If it is faulty, prints the part that fits.
  bool fits(int length) {
    const size_t written = length < 0 ? 0 : std::min(length + size_t{1}, bound);
    const size_t sound = call.check(buffer, written, Access::Write);
    if (sound < written)
      within(buffer, sound);
    return sound == written;
  }

  /// Programs rely on sprintf(text, "%s...", text), which vsnprintf would clear first. So short
  /// output is drafted elsewhere.
  [[gnu::noinline]] int byDraft() {
    char draft[512];
    const int length = within(addressOf(draft), sizeof draft);
    if (!fits(length))
      return length;
    if (static_cast<size_t>(length) >= sizeof draft)
      return asGiven();
    memcpy(pointerTo(buffer), draft, length + 1);
    return length;
  }

  Call &call;
  const Address buffer;
  const size_t bound;
  Word *const format;
  const size_t objectSize;
  const ArgumentList arguments;
};

} // namespace

Word printToBuffer(Call &call, Bounded bounded, Fortified fortified) {
  BufferPrinting printing(call, bounded, fortified);
  checkPrinted<char>(call, *printing.format, printing.arguments);
  if (bounded == Bounded::No && fortified == Fortified::No)
    return printing.byDraft();

  const size_t room = roomAt(printing.buffer, std::min(printing.bound, printing.objectSize));
  if (room == printing.bound) {
    const int length = printing.asGiven();
    printing.fits(length);
    return length;
  }
  const int length = printing.within(printing.buffer, room);
  if (!printing.fits(length))
    return length;
  // The room was cut by stale poison, or else _FORTIFY_SOURCE is about to end the program.
  const bool isUnfinished = static_cast<size_t>(length) >= room ||
                            (bounded == Bounded::Yes && printing.bound > printing.objectSize);
  return isUnfinished ? printing.asGiven() : length;
}

} // namespace heapwarden::calls
