// What differs between the shared runtime and the archive. Each links one of two definitions.
#pragma once

#include <dlfcn.h>

namespace heapwarden {

extern const bool isStaticallyLinked;

/// A function as the executable and its libraries see it, or null.
void *globalSymbol(const char *name);

/// Whether this is only the stand-in by which an executable that is not position-independent takes
/// the address of a library's function.
bool isLinkerStub(void *function);

/// A function of whichever C++ library has been loaded, or null.
void *cxxLibrarySymbol(const char *name);

/// Describes the executable or library that holds an address, if one does. It takes no lock.
bool findObject(void *address, dl_find_object &object);

} // namespace heapwarden
