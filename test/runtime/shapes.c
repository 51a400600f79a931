// A busy stack gets fast paths for the length of its chunks. Each length is checked as closely as
// any, and so is the stack once its size changes.
// RUN: heapwarden --light gcc -g -O1 -fno-inline -w %s -o %t.light
// RUN: heapwarden gcc -g -O1 -fno-inline -w %s -o %t
// RUN: for size in 2 8 9 24 40 41 56 57 88 104 136 137 200 216 217 300; do \
// RUN:   for later in $size $((size + 48)); do for program in %t.light %t; do \
// RUN:     %status 23 $program $size $later 2>&1 | FileCheck %s -DSIZE=$later || exit 1; \
// RUN:   done; done; \
// RUN: done
#include <stdlib.h>

enum { busy = 30000 };
enum fault { none, overrun, late_write };

static void use(size_t size, enum fault fault) {
  volatile char *block = malloc(size);
  if (block[0] != (char)0xcd || block[size - 1] != (char)0xcd)
    abort();
  block[size - (fault != overrun)] = 1;
  free((void *)block);
  if (fault == late_write)
    block[size / 2] = 1;
}

static void repeat(size_t size, size_t later_size, enum fault fault) {
  for (int round = 0; round < 2 * busy; ++round)
    use(round < busy ? size : later_size, round == busy + 1000 ? fault : none);
}

int main(int argc, char **argv) {
  // CHECK: error: write {{.*}}char{{.}}[[SIZE]]{{.}} [overrun]
  repeat(atoi(argv[1]), atoi(argv[2]), overrun);
  // CHECK: error: write {{.*}}char{{.}}[[SIZE]]{{.}}, after its release [use-after-free]
  repeat(atoi(argv[1]), atoi(argv[2]), late_write);
  // CHECK: heapwarden: 2 findings
  return 0;
}
