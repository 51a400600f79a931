#include "runtime/platform/glibc/linkage.h"

#include <initializer_list>
#include <link.h>

namespace heapwarden {

const bool isStaticallyLinked = false;

// In glibc a library's handle is its link_map, and the executable's stands for the global scope.
void *globalSymbol(const char *name) { return dlsym(_r_debug.r_map, name); }

bool isLinkerStub(void *function) {
  Dl_info place;
  void *symbol = nullptr;
  return dladdr1(function, &place, &symbol, RTLD_DL_SYMENT) && symbol &&
         static_cast<const ElfW(Sym) *>(symbol)->st_shndx == SHN_UNDEF;
}

void *cxxLibrarySymbol(const char *name) {
  for (const char *library : {"libstdc++.so.6", "libc++.so.1"})
    if (void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
      return dlsym(handle, name);
  return nullptr;
}

bool findObject(void *address, dl_find_object &object) {
  return _dl_find_object(address, &object) == 0;
}

} // namespace heapwarden
