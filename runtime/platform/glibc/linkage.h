// What differs between the shared runtime and the archive. Each links one of two definitions.
#pragma once

namespace heapwarden {

extern const bool isStaticallyLinked;

/// A function as the executable and its libraries see it, or null.
void *globalSymbol(const char *name);

/// A function of whichever C++ library has been loaded, or null.
void *cxxLibrarySymbol(const char *name);

} // namespace heapwarden
