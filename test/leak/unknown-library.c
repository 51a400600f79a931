// Where glibc's data is not as the scan expects, there is no verdict.
// RUN: heapwarden gcc -w -pthread %s -o %t && heapwarden run -- %t
// RUN: %status 125 heapwarden run -- %t changed 2>&1 | FileCheck %s
// CHECK: had no leak scan: this C library keeps its threads {{.*}} in an unknown way
#include <pthread.h>

static void *nothing(void *unused) { return unused; }

int main(int count, char **arguments) {
  pthread_t thread;
  pthread_create(&thread, NULL, nothing, NULL);
  pthread_join(thread, NULL);
  // The word that leads to the thread's table of thread-local storage.
  if (count > 1)
    ((void **)thread)[1] = arguments;
}
