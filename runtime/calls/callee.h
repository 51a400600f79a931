// A function of the table, and how calls of it find their way.
#pragma once

#include "runtime/platform/processor.h"

namespace heapwarden::calls {

struct Call;

/// Each exported symbol is a jump through its callee's `entry`. That leads to the detour at first,
/// which looks up the definition and settles where later calls go.
struct Callee {
  template <class Result = Word, class... Argument> Result passOn(Argument... arguments) const {
    return reinterpret_cast<Result (*)(Argument...)>(next)(arguments...);
  }

  void (*entry)();
  /// The definition that the call would have reached without the runtime.
  Address next;
  /// The next of those that were called before there was a shadow, and so go unchecked for now.
  Callee *nextEarly;
  bool isEarly;
  const struct Row *row;
};

struct Row {
  const char *symbol;
  /// As the program's source has it: sscanf for __isoc99_sscanf.
  const char *name;
  /// Shared: the symbol's version, as text. Static: a word that holds the real function.
  const char *origin;
  /// Makes the call and checks it. Without it, every call takes the detour, and `before` checks.
  Address (*wrapper)();
  void (*before)(Call &, SavedCall &);
  /// For a variadic function's wrapper: the function that takes a va_list, which it calls instead.
  Callee *partner;
};

struct Definition {
  Address address;
  /// False if the program or another library has replaced the function. It may then take other
  /// arguments, or mean something else by them.
  bool isGenuine;
  /// False if its library may be unloaded.
  bool isLasting;
};

/// Each kind of link has its own.
Definition findDefinition(const Row &row);

} // namespace heapwarden::calls

extern "C" [[gnu::visibility("hidden")]] void heapwardenDetour();
