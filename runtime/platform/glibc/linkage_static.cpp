#include "runtime/platform/glibc/linkage.h"

namespace heapwarden {

const bool isStaticallyLinked = true;

void *globalSymbol(const char *) { return nullptr; }
bool isLinkerStub(void *) { return false; }
void *cxxLibrarySymbol(const char *) { return nullptr; }

} // namespace heapwarden
