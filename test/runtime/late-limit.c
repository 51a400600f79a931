// Vast released blocks give back most of their addresses when the program limits those, and while
// other threads release more. A use of what is left is reported, and the program goes on.
// RUN: for mode in '' --light; do \
// RUN:   heapwarden $mode gcc -g -O1 -w -pthread %s -o %t && %t race && \
// RUN:   %status 23 %t 2>&1 | FileCheck %s || exit 1; \
// RUN: done
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

static char *volatile block;
static _Atomic int running = 3;

static void limit_addresses(rlim_t bytes) {
  setrlimit(RLIMIT_AS, &(struct rlimit){bytes, RLIM_INFINITY});
}

static void *churn(void *unused) {
  for (int round = 0; round < 10000; ++round)
    free(block = malloc(40 << 20));
  --running;
  return unused;
}

static void race(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index)
    pthread_create(&threads[index], NULL, churn, NULL);
  while (running) {
    limit_addresses((rlim_t)1 << 46);
    limit_addresses(RLIM_INFINITY);
  }
  for (int index = 0; index < 3; ++index)
    pthread_join(threads[index], NULL);
}

int main(int argc, char **argv) {
  if (argc > 1)
    return race(), 0;
  for (int round = 0; round < 10; ++round)
    free(block = malloc(256 << 20));
  limit_addresses(1 << 30);
  // CHECK-DAG: late-limit.c:[[#@LINE+1]]: error: {{.*}}[use-after-free]
  block[5] = 1;
  // CHECK-DAG: mapped 1
  fprintf(stderr, "mapped %d\n",
          mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  return 0;
}
