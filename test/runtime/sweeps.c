// Sweeps keep memory bounded, and disturb nothing that other threads do meanwhile.
// RUN: heapwarden gcc -O1 -shared -fPIC -DPLUGIN %s -o %t.so
// RUN: heapwarden gcc -O1 -fno-builtin -pthread %s -o %t
// RUN: heapwarden run -- %t
// RUN: heapwarden run -- %t %t.so
#ifdef PLUGIN
void *pointers[20000] = {pointers};
#else
#define _GNU_SOURCE
#include "Inputs/require.h"
#include <dlfcn.h>
#include <errno.h>
#include <heapwarden/heapwarden.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t heldBytes(void) {
  struct heapwarden_statistics statistics;
  heapwarden_get_statistics(&statistics);
  return statistics.heap_bytes;
}

// Were every stale pointer honoured, these blocks would take 500 MB.
static void stalePointersAreCapped(void) {
  static void *volatile stale[500000];
  for (int round = 0; round < 1500000; ++round)
    free(stale[round % 500000] = malloc(900));
  REQUIRE(heldBytes() < 100 << 20);
}

static atomic_int done;

static void *churn(void *unused) {
  for (int round = 0; round < 400000; ++round) {
    errno = EDOM;
    free(malloc(round % 50 ? 700 : 50000));
    REQUIRE(errno == EDOM);
  }
  ++done;
  return unused;
}

static void *sleepSoundly(void *unused) {
  while (done < 2)
    REQUIRE(poll(NULL, 0, 5) == 0);
  return unused;
}

static void changeMappings(const char *plugin) {
  for (int round = 0; done < 2; ++round) {
    char *pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memset(pages, 1, 1 << 20), 1 << 19, PROT_NONE);
    munmap(pages, 1 << 20);
    REQUIRE(dlclose(dlopen(plugin, RTLD_NOW)) == 0);
    if (round % 16)
      continue;
    if (fork() == 0) {
      for (int count = 0; count < 200; ++count)
        free(malloc(100000));
      _exit(0);
    }
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
}

int main(int count, char **arguments) {
  if (count == 1) {
    stalePointersAreCapped();
    return 0;
  }
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index)
    pthread_create(&threads[index], NULL, index ? churn : sleepSoundly, NULL);
  changeMappings(arguments[1]);
  for (int index = 0; index < 3; ++index)
    pthread_join(threads[index], NULL);
  REQUIRE(heldBytes() < 64 << 20);
  return heapwarden_verify();
}
#endif
