// Under --light, a vast block is inaccessible to its end while it waits. Its addresses then serve
// the next, which calloc must find zeroed, even after a write that was reported and let through.
// RUN: heapwarden --light gcc -g -O1 -w %s -o %t
// RUN: %status 23 %t 2>&1 | FileCheck %s --implicit-check-not=error:
#include <stdio.h>
#include <stdlib.h>

enum { size = 40 << 20, far = 30 << 20, rounds = 40 };

int main(void) {
  volatile char *seen[rounds];
  int dirty = 0, reused = 0, soon = 0;
  for (int round = 0; round < rounds; ++round) {
    volatile char *block = seen[round] = calloc(size, 1);
    dirty += block[0] || block[far] || block[size - 1];
    block[0] = block[far] = block[size - 1] = 1;
    for (int earlier = 0; earlier < round; ++earlier) {
      reused |= seen[earlier] == block;
      soon += seen[earlier] == block && round - earlier <= 8;
    }
    free((void *)block);
    if (round == 12)
      // CHECK-DAG: vast-blocks.c:[[#@LINE+1]]: error: {{.*}}[use-after-free]
      block[far] = 1;
  }
  // CHECK-DAG: dirty 0, reused 1, soon 0
  fprintf(stderr, "dirty %d, reused %d, soon %d\n", dirty, reused, soon);
  return 0;
}
