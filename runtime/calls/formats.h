// The printf and scanf families. `format` is the place of the format among the arguments, and a
// va_list follows it.
#pragma once

#include "runtime/calls/call.h"

namespace heapwarden::calls {

/// Checks a format, what %s reads and what %n writes.
template <class Char> void checkPrinted(Call &call, Word &format, ArgumentList arguments);

/// vsprintf and vsnprintf, and their forms for _FORTIFY_SOURCE.
enum class Bounded : bool { No, Yes };
enum class Fortified : bool { No, Yes };
Word printToBuffer(Call &call, Bounded bounded, Fortified fortified);
template <Bounded bounded, Fortified fortified> Word printsToBuffer(Call &call) {
  return printToBuffer(call, bounded, fortified);
}

enum class Source { StandardInput, File, Text };
template <class Char> Word scanFrom(Call &call, Source source);
template <Source source, class Char = char> Word scans(Call &call) {
  return scanFrom<Char>(call, source);
}

} // namespace heapwarden::calls
