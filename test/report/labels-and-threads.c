// Labels name the tests of any framework, and a thread's start is known for each of its blocks, even
// when busy threads from different places have the same stack and pass their state on.
// RUN: %fresh && heapwarden gcc -w -O2 -g %s -pthread -o program
// RUN: %status 23 heapwarden run --json r.json -- ./program
// RUN: %json r.json '"\n".join(str((f["kind"], f["bytes"], sorted(f.get("tests", []))[:2], len(f.get("tests", [])), f.get("started", {}).get("source"))) for f in r["findings"])' | FileCheck %s
// CHECK: ('double-free', 1, ['test 300', 'test 7'], 2, None)
// CHECK-NEXT: ('leak', 2000, [{{.*}}], 50, None)
// CHECK-NEXT: ('leak', 64, [], 0, {{.*}}&second
// CHECK-NEXT: ('leak', 9, ['test 677'], 1, None)
// CHECK-EMPTY:
#include <heapwarden/heapwarden.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void *volatile sink;

static void *work(void *leaks) {
  for (int round = 0; round < 20000; ++round) {
    sink = malloc(64);
    if (!leaks || round != 19000)
      free(sink);
  }
  return sink = NULL;
}

int main(void) {
  for (int test = 0; test < 1000; ++test) {
    char name[16];
    snprintf(name, sizeof name, "test %d", test);
    heapwarden_test(name);
    sink = malloc(2);
    if (test == 677)
      sink = malloc(9);
    if (test == 7 || test == 300) {
      free(sink = malloc(1));
      free(sink);
    }
    heapwarden_test(NULL);
  }
  pthread_t first, second;
  pthread_create(&first, NULL, work, NULL);
  pthread_join(first, NULL);
  pthread_create(&second, NULL, work, "leaks");
  pthread_join(second, NULL);
}
