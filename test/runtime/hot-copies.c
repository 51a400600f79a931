// Inlining makes copies of a line. When one is cut, so are the others in that function, but no other
// line is.
// RUN: heapwarden gcc -g -O1 %s -o %t
// RUN: %status 23 %t 2>&1 | FileCheck %s
#include <stdlib.h>

static inline __attribute__((always_inline)) void *make(size_t size) { return malloc(size); }

static void *volatile last;

static __attribute__((noinline)) void walk(int depth, int leaks) {
  if (leaks && depth == 0) {
    // CHECK: hot-copies.c:[[#@LINE+2]]: error: 4,000 bytes in 2 blocks
    // CHECK-NOT: 5 times
    last = make(2000);
    // CHECK: hot-copies.c:[[#@LINE+2]]: error: 2,000 bytes in 2 blocks
    // CHECK: called from walk {{.*}}, 5 times
    last = malloc(1000);
    last = NULL;
    return;
  }
  free(last = make(8));
  if (depth)
    walk(depth - 1, leaks);
  if (depth && !leaks)
    walk(depth - 1, 0);
  last = NULL;
}

int main(void) {
  walk(1, 1);
  for (int round = 0; round < 100; ++round)
    walk(12, 0);
  walk(5, 1);
  return 0;
}
