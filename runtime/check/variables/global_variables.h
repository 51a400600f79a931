// The globals of instrumented modules. The compiler pads each, and the runtime poisons the padding.
#pragma once

#include "runtime/check/access.h"

#include <span>

namespace heapwarden {

/// As GCC and Clang describe one, in version 8 of AddressSanitizer's ABI.
struct GlobalVariable {
  struct Location {
    const char *file;
    int line;
    int column;
  };

  Address start;
  size_t size;
  size_t paddedSize;
  const char *name;
  const char *sourceFile;
  size_t hasDynamicInitializer;
  /// Null from Clang 15 on.
  const Location *location;
  Address odrIndicator;
};

void registerGlobals(std::span<const GlobalVariable> globals);
void unregisterGlobals(std::span<const GlobalVariable> globals);

/// Reports the access, or clears the poison and returns false if it belongs to no global.
bool judgeNearGlobal(Address poisoned, const BadAccess &bad, Event &accessed);

/// Reports an access to poison of the program's own. False if that lies in no known global.
bool reportInGlobal(Kind kind, Address poisoned, const BadAccess &bad, Event &accessed);

} // namespace heapwarden
