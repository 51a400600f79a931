#include "runtime/platform/glibc/next_functions.h"

#include <dlfcn.h>

namespace heapwarden::next {

#define HEAPWARDEN_NEXT(name, alias)                                                               \
  decltype(&::name) name##Address() {                                                              \
    constinit static void *found = nullptr;                                                        \
    return reinterpret_cast<decltype(&::name)>(found ? found : found = dlsym(RTLD_NEXT, #name));   \
  }
#include "runtime/platform/glibc/next_functions.def"

void findAll() {
#define HEAPWARDEN_NEXT(name, alias) name##Address();
#include "runtime/platform/glibc/next_functions.def"
}

} // namespace heapwarden::next
