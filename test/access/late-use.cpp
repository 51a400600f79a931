// A use after free is caught however late, wherever the pointer was kept, and the report says where.
// RUN: heapwarden g++ -w -g -O1 -pthread %s -o %t
// RUN: %status 23 env HEAPWARDEN_OPTIONS=guard_pages=0 heapwarden run -- %t 2>&1 | FileCheck %s
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

struct Cache {
  long hits;
  char *entry;
};
char *lastSeen;
static volatile char sink;
static const size_t sizes[] = {24, 3000, 70000, 1 << 20, 40 << 20};

// Enough of each size to use every free place many times over.
static void traffic() {
  static void *volatile ring[16];
  for (const size_t size : sizes)
    for (size_t round = 0; round < (64 << 20) / (size + 64) + 200; ++round) {
      free(ring[round % 16]);
      ring[round % 16] = malloc(size);
    }
}

[[gnu::noinline]] static void lose(char *volatile *place, size_t size, size_t offset) {
  char *block = static_cast<char *>(malloc(size));
  *place = block + offset;
  free(block);
}

static pthread_barrier_t turn;
static void *keepOnStack(void *) {
  char *volatile local;
  lose(&local, sizes[1], 0);
  pthread_barrier_wait(&turn);
  pthread_barrier_wait(&turn);
  // CHECK-DAG: late-use.cpp:[[#@LINE+1]]: error: read{{.*}}char[3000]{{.*}}[use-after-free]
  sink = *local;
  return nullptr;
}

int main() {
  Cache *cache = new Cache;
  auto *mapped = static_cast<char **>(mmap(nullptr, 1 << 30, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  char *volatile huge;
  char *volatile moved = static_cast<char *>(malloc(100));
  pthread_t thread;
  pthread_barrier_init(&turn, nullptr, 2);
  pthread_create(&thread, nullptr, keepOnStack, nullptr);
  lose(&lastSeen, sizes[0], 0);
  lose(&cache->entry, sizes[2], 500);
  lose(mapped + 9999, sizes[3], 0);
  lose(&huge, sizes[4], 30 << 20);
  void *grown = realloc(moved, 101);
  pthread_barrier_wait(&turn);
  traffic();
  pthread_barrier_wait(&turn);
  pthread_join(thread, nullptr);

  // CHECK-DAG: late-use.cpp:[[#@LINE+2]]: error: read{{.*}}[use-after-free]
  // CHECK-DAG: note: {{.*}}'lastSeen'
  sink = *lastSeen;
  // CHECK-DAG: late-use.cpp:[[#@LINE+2]]: error: read{{.*}}char[70000]{{.*}}[use-after-free]
  // CHECK-DAG: note: {{.*}}offset 8 of {{.*}}Cache
  sink = *cache->entry;
  // CHECK-DAG: late-use.cpp:[[#@LINE+1]]: error: 'free' {{.*}}a second time [double-free]
  free(mapped[9999]);
  // CHECK-DAG: late-use.cpp:[[#@LINE+1]]: error: read{{.*}}char[41943040]{{.*}}[use-after-free]
  sink = *huge;
  // CHECK-DAG: late-use.cpp:[[#@LINE+1]]: error: read{{.*}}char[100]{{.*}}[use-after-free]
  sink = *moved;
  // CHECK: 6 findings
  free(grown);
  delete cache;
}
