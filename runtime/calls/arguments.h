// The words in which the table describes a function: its result, and what it does with each of its
// arguments. What is read is checked before the call, since another thread may rightly release it
// as soon as the call has had its effect. What is written is checked afterwards.
#pragma once

#include "runtime/calls/formats.h"
#include "runtime/calls/kernel_memory.h"
#include "runtime/calls/output_buffer.h"

#include <algorithm>
#include <cerrno>
#include <sys/select.h>
#include <utility>

extern "C" [[noreturn, gnu::visibility("default")]] void __chk_fail();

namespace heapwarden::calls {

struct Outcome {
  bool isBadAddress() const { return failed && (errno == EFAULT || value == EFAULT); }

  Word value;
  bool failed;
};

// Results, by how they tell of failure.

constexpr Outcome asInt(Word word) {
  return {static_cast<Word>(static_cast<int>(word)), static_cast<int>(word) < 0};
}
constexpr Outcome asLong(Word word) { return {word, static_cast<long>(word) < 0}; }
constexpr Outcome asPointer(Word word) { return {word, word == 0}; }
constexpr Outcome asErrorNumber(Word word) {
  return {static_cast<unsigned>(word), static_cast<int>(word) != 0};
}
constexpr Outcome asSuccess(Word word) { return {word, false}; }

// Sizes that are known before the call.

template <size_t index, class Element = char, class Count = size_t> struct Arg {
  static size_t of(const Call &call) {
    return bytesOf(std::max<Count>(static_cast<Count>(call.words[index]), 0), sizeof(Element));
  }
};
template <size_t index, class Element = char> using IntArg = Arg<index, Element, int>;

template <size_t left, size_t right> struct Product {
  static size_t of(const Call &call) { return bytesOf(call.words[left], call.words[right]); }
};

template <size_t bytes> struct Fixed {
  static size_t of(const Call &) { return bytes; }
};

/// The socklen_t to which an argument points.
template <size_t index> struct LengthAt {
  static size_t of(const Call &call) { return std::max(peekAt<int>(call.words[index]), 0); }
  static size_t of(const Call &call, Word, const OutputBuffer &) { return of(call); }
};

/// select's sets, of which the kernel uses whole words.
struct DescriptorBits {
  static size_t of(const Call &call) {
    return roundUp(std::min(IntArg<0>::of(call), size_t{FD_SETSIZE}), 64) / 8;
  }
};

/// An address of the family that the first argument names.
struct InternetAddress {
  static size_t of(const Call &call) { return IntArg<0>::of(call) == AF_INET6 ? 16 : 4; }
};

// How much of an output buffer was written.

template <class Element = char> struct Result {
  static size_t of(const Call &, Word result, const OutputBuffer &) {
    return bytesOf(result, sizeof(Element));
  }
};

template <size_t index> struct ResultTimes {
  static size_t of(const Call &call, Word result, const OutputBuffer &) {
    return result * call.words[index];
  }
};

/// The result is the length of a string.
template <class Char = char> struct Length {
  using Character = Char;
  static size_t of(const Call &, Word result, const OutputBuffer &) {
    return bytesOf(result + 1, sizeof(Char));
  }
};

template <class Char = char> struct Terminated {
  using Character = Char;
  static size_t of(const Call &, Word, const OutputBuffer &output) {
    return (lengthUpTo<Char>(output.inUse(), output.bound / sizeof(Char)) + 1) * sizeof(Char);
  }
};

/// A string, unless the function returns another one.
struct IfReturned : Terminated<> {
  static size_t of(const Call &call, Word result, const OutputBuffer &output) {
    return result == output.inUse() ? Terminated::of(call, result, output) : 0;
  }
};

/// A line may have null characters in it. In a stand-in, the first newline tells its end.
template <class Char = char> struct Line : Terminated<Char> {
  static size_t of(const Call &call, Word result, const OutputBuffer &output) {
    const Char *start = pointerTo<Char>(output.inUse());
    const Char *end = start + (call.hasStandIn ? output.bound / sizeof(Char) : 0);
    const Char *newline = std::find(start, end, '\n');
    return newline != end ? (newline - start + 2) * sizeof(Char)
                          : Terminated<Char>::of(call, result, output);
  }
};

// Arguments. A null pointer passes for each of them.

/// No pointer, or one that is not followed.
struct Value {
  static void before(Call &, Word &) {}
  static void after(Call &, Word &, Outcome &) {}
};

/// May be a pointer that the kernel follows, to an extent that is not known here.
struct Opaque : Value {
  static void after(Call &call, Word &pointer, Outcome &outcome) {
    if (outcome.isBadAddress() && !call.faults)
      explainBadAddress(pointer, Access::Read, call.name, call.caller);
  }
};

template <class Char> struct StringOf : Value {
  static void before(Call &call, Word &string) { call.checkString<Char>(string); }
};
using String = StringOf<char>;
using WideString = StringOf<wchar_t>;

template <size_t limit, class Char = char> struct StringUpTo : Value {
  static void before(Call &call, Word &string) {
    call.checkString<Char>(string, call.words[limit]);
  }
};

/// A string that only the kernel reads, so that a wild pointer is an error and no crash.
struct Path : Value {
  static void before(Call &call, Word &path) { checkPath(call, path); }
};

template <class Size, Access access> struct Uses : Value {
  static void before(Call &call, Word &start) { call.check(start, Size::of(call), access); }
};
template <class Size> using Reads = Uses<Size, Access::Read>;
template <class Size> using Updates = Uses<Size, Access::Write>;
template <class Type> using In = Reads<Fixed<sizeof(Type)>>;
template <class Type> using InOut = Updates<Fixed<sizeof(Type)>>;
/// A FILE. Every operation reads its flags.
using Stream = In<int>;

template <class Size> struct Writes : Value {
  static void after(Call &call, Word &start, Outcome &outcome) {
    if (!outcome.failed || outcome.isBadAddress())
      call.check(start, Size::of(call), Access::Write);
  }
};
template <class Type> using Out = Writes<Fixed<sizeof(Type)>>;

/// Bytes of which the kernel may take only some. A faulty call sends those that are sound.
template <size_t size> struct Sends : Value {
  static void before(Call &call, Word &start) {
    call.words[size] =
        call.checkRoughly(start, call.words[size], closelyCheckedWhenSent, Access::Read);
  }
};

template <class Bound, class Written = Result<>> struct Fills {
  void before(Call &call, Word &buffer) { output.open(call, buffer, Bound::of(call)); }
  void after(Call &call, Word &, Outcome &outcome) {
    const bool wrote = !outcome.failed && output.buffer && output.bound;
    const unsigned faults = call.faults;
    [[maybe_unused]] const size_t kept =
        output.close(call, wrote ? Written::of(call, outcome.value, output) : 0);
    outcome.value = output.translate(outcome.value);
    // A string that was cut short still ends, so that later calls find nothing new.
    if constexpr (requires { typename Written::Character; }) {
      using Char = typename Written::Character;
      if (call.faults != faults && kept >= sizeof(Char))
        pointerTo<Char>(output.buffer)[kept / sizeof(Char) - 1] = 0;
    }
  }

  OutputBuffer output;
};
template <size_t length> using SocketAddress = Fills<LengthAt<length>, LengthAt<length>>;

/// The size that _FORTIFY_SOURCE knows the buffer to have. A bound beyond it ends the program, as
/// it does without the runtime, unless the call has a finding to show.
template <class Bound, class Char = char> struct ObjectSize {
  void before(Call &call, Word &size) {
    isExceeded = call.hasStandIn && Bound::of(call) > bytesOf(size, sizeof(Char));
    if (isExceeded)
      size = unlimited;
  }
  void after(Call &call, Word &, Outcome &) const {
    if (isExceeded && !call.faults)
      __chk_fail();
  }

  bool isExceeded = false;
};

/// Likewise for fgets, which minds only a line that is too long. That is a finding.
struct LineObjectSize : Value {
  static void before(Call &call, Word &size) { size = call.hasStandIn ? unlimited : size; }
};

/// A format of printf. The next argument is its va_list.
template <class Char = char> struct Format : Value {
  static void before(Call &call, Word &format) {
    checkPrinted<Char>(call, format, *pointerTo<ArgumentList>((&format)[1]));
  }
};

/// The buffer that getline keeps for its caller.
struct GrowingLine : Value {
  static void before(Call &call, Word &line) {
    if (call.check(line, sizeof(char *), Access::Write) == sizeof(char *) &&
        peekAt<size_t>(call.words[1]))
      call.check(peekAt<Address>(line), 1, Access::Write);
  }
  static void after(Call &call, Word &line, Outcome &outcome) {
    if (!outcome.failed && !call.faults)
      call.check(*pointerTo<Address>(line), outcome.value + 1, Access::Write);
  }
};

// Arrays of iovec, whose count is the next argument, and messages.

struct SendsPieces : Value {
  static void before(Call &call, Word &pieces) {
    checkSentPieces(call, pieces, static_cast<int>((&pieces)[1]));
  }
};

struct FillsPieces {
  void before(Call &call, Word &pieces) {
    output.open(call, pieces, static_cast<int>((&pieces)[1]));
  }
  void after(Call &call, Word &, Outcome &outcome) {
    output.close(call, outcome.failed ? 0 : outcome.value);
  }

  OutputPieces output;
};

struct SendsMessage : Value {
  static void before(Call &call, Word &message) { checkSentMessage(call, message); }
};

struct FillsMessage {
  void before(Call &call, Word &message) { output.open(call, message); }
  void after(Call &call, Word &, Outcome &outcome) {
    output.close(call, outcome.value, outcome.failed);
  }

  OutputMessage output;
};

template <size_t index, class Argument> struct Placed : Argument {};

template <Outcome (*outcomeOf)(Word), class... Argument, size_t... index>
[[gnu::always_inline]] inline Word checkAround(Call &call, std::index_sequence<index...>) {
  struct : Placed<index, Argument>... {
  } all{};
  (static_cast<Placed<index, Argument> &>(all).before(call, call.words[index]), ...);
  Outcome outcome = outcomeOf(call.passOn());
  (static_cast<Placed<index, Argument> &>(all).after(call, call.words[index], outcome), ...);
  return outcome.value;
}

/// Makes a call, with the checks for its leading arguments.
template <Outcome (*outcomeOf)(Word), class... Argument>
[[gnu::noinline]] Word checked(Call &call) {
  return checkAround<outcomeOf, Argument...>(call, std::index_sequence_for<Argument...>());
}

template <class... Argument> constexpr auto returnsInt = checked<asInt, Argument...>;
template <class... Argument> constexpr auto returnsLong = checked<asLong, Argument...>;
template <class... Argument> constexpr auto returnsPointer = checked<asPointer, Argument...>;
template <class... Argument> constexpr auto returnsError = checked<asErrorNumber, Argument...>;
/// For a result that tells nothing about what was written.
template <class... Argument> constexpr auto takes = checked<asSuccess, Argument...>;

/// For a variadic function that only prints. Its format follows these arguments.
template <class Char, class... Argument> void prints(Call &call, SavedCall &saved) {
  Word *word = saved.words;
  (Argument::before(call, *word++), ...);
  checkPrinted<Char>(call, *word, saved.variadicAfter(sizeof...(Argument) + 1));
}

} // namespace heapwarden::calls
