// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: heapwarden g++ -g %s -o host
// RUN: heapwarden g++ -g -shared -fPIC -DLEAKED=3 %S/Inputs/plugin.cpp -o first.so
// RUN: cp %S/Inputs/plugin.cpp other.cpp
// RUN: heapwarden g++ -g -shared -fPIC -DLEAKED=5 other.cpp -o second.so
// RUN: g++ -O2 -shared -fPIC -DLEAKED=3 other.cpp -o plain.so
// RUN: g++ -O2 -shared -fPIC -DLEAKED=3 other.cpp -static-libstdc++ -Wl,--exclude-libs,ALL,-z,nodelete -o private.so

// Blocks cross to and from plugins that look up their own dependencies first, or have their own operators.
// RUN: ./host deep ./plain.so && ./host deep ./first.so && ./host shallow ./private.so

// The second library takes the addresses of the first, and each leak keeps its own.
// RUN: %status 23 ./host leak ./first.so ./second.so 2>&1 | FileCheck %s --check-prefix=UNLOADED
// UNLOADED-DAG: other.cpp:{{[0-9]+}}: error: 20 bytes
// UNLOADED-DAG: plugin.cpp:{{[0-9]+}}: error: 12 bytes

// In a host that is not checked, a checked plugin works and says once that nothing is checked.
// RUN: g++ %s -o plain-host
// RUN: ./plain-host deep ./first.so ./second.so 2>&1 | FileCheck %s --check-prefix=UNCHECKED
// RUN: ./plain-host shallow ./first.so 2>&1 | FileCheck %s --check-prefix=UNCHECKED
// UNCHECKED: nothing is checked
// UNCHECKED-NOT: heapwarden:
#include "Inputs/require.h"
#include <dlfcn.h>
#include <string.h>

template <class Function> static Function *find(void *library, const char *name) {
  return reinterpret_cast<Function *>(dlsym(library, name));
}

int main(int count, char **arguments) {
  for (int index = 2; index < count; ++index) {
    void *library =
        dlopen(arguments[index], RTLD_NOW | (strcmp(arguments[1], "deep") ? 0 : RTLD_DEEPBIND));
    REQUIRE(library);
    char *text = find<char *(char *)>(library, "grow")(strdup("text"));
    REQUIRE(strcmp(text, "text grown") == 0);
    free(text);
    delete find<int *()>(library, "make")();
    find<void(int *)>(library, "drop")(new int);
    if (strcmp(arguments[1], "leak") == 0)
      find<void()>(library, "leak")();
    dlclose(library);
  }
}
