// A crash shows its signal, its address and its stack. It is no finding.
// RUN: heapwarden gcc -w -g -pthread %s -o %t
// RUN: for how in null call again overflow thread unset; do \
// RUN:   %status 139 heapwarden run -- %t $how 2>&1 | FileCheck %s --check-prefixes=$how,GATE && \
// RUN:   %status 139 %t $how 2>&1 | FileCheck %s --check-prefix=$how || exit 1; \
// RUN: done
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int *volatile nowhere = (int *)16;
static int (*volatile nothing)(void);
static struct sigaction before;

// overflow: crashes.c:[[#]]: note: {{.*}}stack overflow
// thread: crashes.c:[[#]]: note: {{.*}}stack overflow
static void *recurse(void *depth) { return (char *)recurse((char *)depth + 1) + 1; }

static void raiseAgain(int number) {
  sigaction(number, &before, NULL);
  raise(number);
}

int main(int count, char **arguments) {
  pthread_t thread;
  // null: crashes.c:[[@LINE+2]]: note: the process crashed with SIGSEGV at address 0x10
  if (strcmp(arguments[1], "null") == 0)
    return *nowhere;
  // call: crashes.c:[[@LINE+2]]: note: the process crashed with SIGSEGV at address 0x0
  if (strcmp(arguments[1], "call") == 0)
    return nothing();
  // again: crashes.c:[[@LINE+3]]: note: the process crashed with SIGSEGV
  if (strcmp(arguments[1], "again") == 0 &&
      sigaction(SIGSEGV, &(struct sigaction){.sa_handler = raiseAgain}, &before) == 0)
    return nothing();
  // unset: crashes.c:[[@LINE+2]]: note: {{.*}}never set
  if (strcmp(arguments[1], "unset") == 0)
    return **(int **)malloc(sizeof(int *));
  if (strcmp(arguments[1], "thread") == 0 && pthread_create(&thread, NULL, recurse, NULL) == 0)
    pthread_join(thread, NULL);
  recurse(NULL);
}
// GATE: no findings; 1 process checked (1 crashed before the leak scan)
