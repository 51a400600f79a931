// A leak is found in a process that ends by exec, or by a signal that is no crash. What a program
// builds for an exec is no leak, nor is what it keeps until such a signal, even if the optimiser has dropped its pointer.
// RUN: for cc in "gcc -O0" "gcc -O2" "clang -O2"; do \
// RUN:   heapwarden $cc -w -g -pthread %s -o %t && \
// RUN:   for ending in exec thread-exec fork-exec SIGPIPE SIGALRM SIGUSR1 SIGQUIT; do \
// RUN:     echo $cc $ending && \
// RUN:     heapwarden run -- sh -c "%t return clean; %t $ending clean | true" && \
// RUN:     %status 23 heapwarden run -- sh -c "%t return clean; %t $ending leak | true" 2>&1 \
// RUN:       | FileCheck %s || exit 1; \
// RUN:   done; \
// RUN: done
// RUN: %status 125 heapwarden run -- sh -c "%t return clean; ASAN_OPTIONS=detect_leaks=0 %t exec leak"
// RUN: heapwarden run --preload -- sh -c 'yes | env A=1 nice head -1 | xargs echo; (cd / && exec true)'
// CHECK: error: 200 bytes in 2 blocks
// CHECK: 1 finding (1 leak)
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile sink;

static __attribute__((noinline)) void lose(int count) {
  for (volatile int index = 0; index < count; ++index)
    sink = malloc(100);
  sink = NULL;
}

static __attribute__((noinline)) void makeRing(void) {
  void *volatile *first = malloc(sizeof *first), *volatile *second = malloc(sizeof *second);
  *first = (void *)second;
  *second = (void *)first;
}

static __attribute__((noinline)) void wipeDeadFrames(void) {
  char frames[8192];
  explicit_bzero(frames, sizeof frames);
}

static void *hold(void *block) {
  pause();
  return block;
}

static __attribute__((noinline)) void becomeTrue(void) {
  char **command = calloc(2, sizeof *command);
  command[0] = strdup("true");
  execvp(command[0], command);
  _exit(1);
}

int main(int count, char **arguments) {
  const char *ending = arguments[1];
  pthread_t thread;
  if (strcmp(ending, "fork-exec") == 0 && fork())
    return wait(NULL) < 0;
  if (strcmp(ending, "return") != 0) {
    char *setting = malloc(32);
    snprintf(setting, 32, "%d", count);
    setenv("DROPPED", setting, 1);
    makeRing();
  }
  if (strcmp(ending, "thread-exec") == 0)
    pthread_create(&thread, NULL, hold, malloc(10));
  lose(strcmp(arguments[2], "leak") == 0 ? 2 : 0);
  wipeDeadFrames();
  if (strstr(ending, "exec"))
    becomeTrue();
  char *line = strdup("in use until the end");
  const int number = strcmp(ending, "SIGALRM") == 0   ? SIGALRM
                     : strcmp(ending, "SIGUSR1") == 0 ? SIGUSR1
                     : strcmp(ending, "SIGQUIT") == 0 ? SIGQUIT
                                                      : SIGPIPE;
  signal(number, SIG_DFL);
  if (number != SIGPIPE)
    raise(number);
  while (strcmp(ending, "SIGPIPE") == 0 && puts(line) >= 0)
    continue;
  free(line);
}
