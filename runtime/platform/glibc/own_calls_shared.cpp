// The private names of own_calls.h are bound to glibc's own functions during relocation.
#include "runtime/platform/glibc/symbol_table.h"

using Function = void();

#define OWN_STRING_CALL(name)                                                                      \
  extern "C" Function *heapwardenResolve_##name() {                                                \
    return reinterpret_cast<Function *>(heapwarden::glibcSymbols().find(#name));                   \
  }                                                                                                \
  extern "C" [[gnu::ifunc("heapwardenResolve_" #name), gnu::visibility("hidden")]] void            \
  __heapwarden_own_##name();
#define OWN_CALL(name, nameInArchive) OWN_STRING_CALL(name)
#include "runtime/platform/glibc/own_calls.def"
