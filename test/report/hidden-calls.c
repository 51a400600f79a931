// One line is one finding, whether or not the stack shows the function that it calls.
// RUN: %fresh && heapwarden gcc -O2 -g -DWRAPPER -fPIC -fvisibility=hidden -c %s -o hidden.o
// RUN: heapwarden gcc -O2 -g -DUSER -fPIC -shared %s hidden.o -o whole.so
// RUN: heapwarden gcc -O2 -g %s ./whole.so -o whole
// RUN: %status 23 ./whole 2>&1 | FileCheck %s --check-prefixes=CHECK,WHOLE --implicit-check-not=error:

// No debug information tells of a tail call in another module.
// RUN: heapwarden gcc -O2 -g -DWRAPPER -fPIC -shared %s -o wrapper.so
// RUN: heapwarden gcc -O2 -g -DUSER -fPIC -shared %s ./wrapper.so -o user.so
// RUN: heapwarden gcc -O2 -g %s ./user.so ./wrapper.so -o apart
// RUN: %status 23 ./apart 2>&1 | FileCheck %s --implicit-check-not=error:
#include <stdlib.h>

typedef void *Hook(size_t);

#if defined(WRAPPER)
void *allocate(Hook *hook, size_t size) { return hook(size); }
#elif defined(USER)
void *allocate(Hook *hook, size_t size);
void *volatile sink;

void lose(Hook *hook, size_t size) {
  // CHECK: hidden-calls.c:[[@LINE+2]]: error: 300 bytes in 2 blocks
  // WHOLE: in lose, through allocate
  sink = allocate(hook, size);
  sink = NULL;
}
#else
void lose(Hook *hook, size_t size);

static void *zeroed(size_t size) {
  void *block = calloc(1, size);
  if (!block)
    abort();
  return block;
}

int main(void) {
  lose(malloc, 200);
  lose(zeroed, 100);
}
#endif
