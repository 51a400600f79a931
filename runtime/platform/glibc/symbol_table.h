// Looks functions up in a loaded library. Unlike dlsym it takes no lock, allocates nothing, leaves
// dlerror alone, and works while the runtime is being relocated.
#pragma once

#include "runtime/base/address.h"

#include <link.h>

namespace heapwarden {

class SymbolTable {
public:
  SymbolTable(Address bias, const ElfW(Dyn) * dynamic);

  /// The function that a reference to this version would be bound to, or null. Without a version,
  /// it is the default one.
  void *find(const char *name, const char *version = nullptr) const;

  const ElfW(Dyn) *const dynamic;

private:
  bool hasVersion(uint32_t index, const char *version) const;

  Address bias;
  const ElfW(Sym) *symbols = nullptr;
  const char *strings = nullptr;
  const uint32_t *hashTable = nullptr;
  const ElfW(Versym) *versions = nullptr;
  Address versionDefinitions = 0;
};

/// The executable, from which the list of the loaded libraries goes on.
inline const link_map *firstLibrary() { return _r_debug.r_map; }

SymbolTable glibcSymbols();

} // namespace heapwarden
