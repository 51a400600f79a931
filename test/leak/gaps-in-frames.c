// What an earlier call left in the gaps between a live frame's locals keeps no block.
// RUN: for cc in "gcc -O0" "gcc -O2" "clang -O0" "clang -O2"; do \
// RUN:   heapwarden $cc %s -o %t && %status 23 %t && %t kept || exit 1; \
// RUN: done
#include <stdlib.h>

static void **volatile escaped;

/// Writes where an earlier call's frame could have.
static __attribute__((noinline, no_sanitize("address"))) void plant(void **local, int index) {
  ((void *volatile *)local)[index] = malloc(8);
}

static __attribute__((noinline, no_sanitize("address"))) void wipeDeadFrames(void) {
  volatile char frames[4096];
  for (unsigned index = 0; index < sizeof frames; ++index)
    frames[index] = 0;
}

int main(int count, char **arguments) {
  void *first[5] = {0}, *second[5] = {0};
  escaped = first, escaped = second;
  plant(first, count > 1 ? 4 : 5);
  plant(second, count > 1 ? 0 : -1);
  wipeDeadFrames();
  exit(0);
}
