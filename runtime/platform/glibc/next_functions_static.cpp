#include "runtime/platform/glibc/next_functions.h"

namespace heapwarden::next {

#define HEAPWARDEN_NEXT(name, alias)                                                               \
  decltype(::name) name##InLibrary asm(alias);                                                     \
  decltype(&::name) name##Address() { return name##InLibrary; }
#include "runtime/platform/glibc/next_functions.def"

void findAll() {}

} // namespace heapwarden::next
