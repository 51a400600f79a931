// Children are forked while other threads allocate, hand blocks over, start and end.
// RUN: heapwarden gcc -O2 -fno-builtin -pthread %s -o %t && %t
// RUN: heapwarden run -- %t 2>&1 | FileCheck %s
// CHECK: 41 processes
#include "Inputs/require.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic(void *) shared[64];
static atomic_int stop;

static void *exchangeBlocks(void *unused) {
  for (size_t step = 0; step < 500; ++step)
    free(atomic_exchange(&shared[step % 64], malloc(step * step % 150001)));
  return unused;
}

static void *startThreads(void *unused) {
  while (!stop) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, exchangeBlocks, NULL) == 0);
    pthread_join(thread, NULL);
  }
  return unused;
}

// getline allocates under its stream's lock, which fflush waits for under the lock that fork takes.
static void *readLines(void *stream) {
  while (!stop) {
    char *line = NULL;
    size_t capacity = 0;
    rewind(stream);
    REQUIRE(getline(&line, &capacity, stream) > 0);
    free(realloc(line, 30000));
  }
  return NULL;
}

static void *flushAll(void *unused) {
  while (!stop)
    fflush(NULL);
  return unused;
}

static void allocate(void) { free(malloc(30000)); }

int main(void) {
  pthread_t threads[2];
  pthread_atfork(allocate, allocate, allocate);
  for (int index = 0; index < 2; ++index)
    pthread_create(&threads[index], NULL, startThreads, NULL);
  pthread_t streamUser;
  FILE *stream = tmpfile();
  fprintf(stream, "%40000d\n", 1);
  pthread_create(&streamUser, NULL, readLines, stream);
  pthread_create(&streamUser, NULL, flushAll, NULL);
  for (int child = 0; child < 40; ++child) {
    if (fork() == 0) {
      exchangeBlocks(NULL);
      _exit(0);
    }
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  stop = 1;
  pthread_create(&streamUser, NULL, exchangeBlocks, NULL);
  // Other threads are still at work when the scan starts.
  return 0;
}
