// From 3.12 on, Python never frees a string that it has interned, but does drop its table of them.
#pragma once

#include "runtime/platform/linux/pages.h"

#include <cstring>

namespace heapwarden {

/// An object starts with its reference count, whose lower half is negative if it is immortal, and
/// its type. A type has its name in its fourth word.
inline bool isImmortalPythonString(Range block) {
  constexpr size_t word = sizeof(Address);
  if (block.size() < 4 * word || static_cast<int32_t>(peek(block.begin)) >= 0)
    return false;
  // A peek that faults would stop a debugger, and most blocks hold no such pointers.
  const auto wordAt = [](Address address) {
    return address >> addressBits || !isReadable(address) ? 0 : peek(address);
  };
  const Address letters = wordAt(wordAt(peek(block.begin + word) + 3 * word));
  return memcmp(&letters, "str", sizeof "str") == 0;
}

} // namespace heapwarden
