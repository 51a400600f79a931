#include "runtime/platform/glibc/linkage.h"

namespace heapwarden {

const bool isStaticallyLinked = true;

void *globalSymbol(const char *) { return nullptr; }
void *cxxLibrarySymbol(const char *) { return nullptr; }

} // namespace heapwarden
