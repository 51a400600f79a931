// A cancelled thread leaves no poison on its stack, which may next be any other mapping.
// RUN: heapwarden gcc -w -pthread %s -o %t && %t
#include "../runtime/Inputs/require.h"
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <unistd.h>

static char *volatile local;

static void *hold(void *unused) {
  char text[32];
  local = text;
  for (;;)
    pause();
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, hold, NULL);
  while (!local)
    usleep(100);
  REQUIRE(__asan_address_is_poisoned(local + 32));
  pthread_cancel(thread);
  pthread_join(thread, NULL);
  REQUIRE(!__asan_address_is_poisoned(local + 32));
}
