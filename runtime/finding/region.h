// Saying where an address lies.
#pragma once

#include "runtime/stack/modules.h"

namespace heapwarden {

struct Region {
  /// stack, code, constants, data, bss, heap, mapping or unmapped.
  const char *name = "unmapped";
  /// For a stack, its thread's id.
  int thread = 0;
  Module *module = nullptr;
};

Region regionOf(Address address);

} // namespace heapwarden
