// However a process ends, the gate hears of it; and wherever a scan can run, it finds the leak.
// RUN: heapwarden gcc -w -g -pthread %s -o %t && heapwarden gcc -w -g -pthread -static %s -o %t.static
// RUN: for program in %t %t.static; do \
// RUN:   for ending in return exit _exit quick_exit pthread_exit destructor term daemon fork; do \
// RUN:     echo $ending && heapwarden run -- sh -c "$program $ending clean; true" && \
// RUN:     %status 23 heapwarden run -- $program $ending leak || exit 1; \
// RUN:   done; \
// RUN:   for ending in abort exec vfork; do \
// RUN:     echo $ending && heapwarden run -- sh -c "$program $ending clean; true" || exit 1; \
// RUN:   done; \
// RUN: done
// RUN: %status 125 heapwarden run -- sh -c "%t kill clean; true"
// RUN: %status 125 heapwarden run -- sh -c "%t failed-exec clean; true"
// RUN: %status 23 heapwarden run -- sh -c "env -i %t return leak; true"

// A child does not repeat its parent's leak.
// RUN: %status 23 heapwarden run -- %t inherit leak 2>&1 | FileCheck %s
// CHECK: 100 bytes in 1 block
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *ending;
static int leaks;

static int is(const char *name) { return strcmp(ending, name) == 0; }

static void allocate(void) {
  void *volatile block = malloc(100);
  if (!leaks)
    free(block);
  block = NULL;
}

static void work(void) {
  allocate();
  volatile char frames[8192];
  explicit_bzero((char *)frames, sizeof frames);
}

static void *workLater(void *mainThread) {
  pthread_join((pthread_t)mainThread, NULL);
  work();
  return NULL;
}

static __attribute__((destructor)) void last(void) {
  if (is("destructor"))
    work();
}

int main(int count, char **arguments) {
  pthread_t thread;
  ending = arguments[1];
  leaks = strcmp(arguments[2], "leak") == 0;
  if (is("pthread_exit")) {
    pthread_create(&thread, NULL, workLater, (void *)pthread_self());
    pthread_exit(NULL);
  }
  if (is("daemon"))
    daemon(1, 1);
  if (is("destructor") || (is("fork") && fork() && wait(NULL)))
    return 0;
  work();
  if (is("exit"))
    exit(0);
  if (is("_exit"))
    _exit(0);
  if (is("quick_exit"))
    quick_exit(0);
  if (is("inherit") && fork())
    wait(NULL);
  if (is("vfork") && vfork() == 0)
    _exit(0);
  if (is("exec") || is("failed-exec"))
    execlp(is("exec") ? "true" : "/nonexistent", "true", NULL);
  if (is("abort"))
    abort();
  if (is("term") || is("kill") || is("failed-exec"))
    raise(is("term") ? SIGTERM : SIGKILL);
  return 0;
}
