// However a process ends, the gate hears of it; and wherever a scan can run, it finds the leak.
// RUN: heapwarden gcc -w -g -pthread %s -o %t && heapwarden gcc -w -g -pthread -static %s -o %t.static
// RUN: for program in %t %t.static; do \
// RUN:   for ending in return exit _exit quick_exit pthread_exit destructor daemon vfork \
// RUN:                 fork _Fork clone SYS_clone SYS_clone3 SYS_exit_group; do \
// RUN:     echo $ending && heapwarden run -- $program $ending clean && \
// RUN:     %status 23 heapwarden run -- $program $ending leak || exit 1; \
// RUN:   done; \
// RUN:   %status 143 heapwarden run -- $program term clean 2>&1 | grep '; 1 process checked;' && \
// RUN:   %status 23 heapwarden run -- $program term leak && \
// RUN:   %status 134 heapwarden run -- $program abort clean 2>&1 | grep '(1 crashed before' && \
// RUN:   %status 125 heapwarden run -- $program exec clean 2>&1 | grep '1 more up to an exec' || exit 1; \
// RUN: done
// RUN: %status 137 heapwarden run -- %t kill clean 2>&1 | grep '1 unfinished'
// RUN: %status 137 heapwarden run -- %t failed-exec clean 2>&1 | grep '1 unfinished'
// RUN: %status 137 heapwarden run -- %t abort-survived clean 2>&1 | grep '1 unfinished'
// RUN: %status 137 heapwarden run -- %t abort-sent clean 2>&1 | grep '1 unfinished'
// RUN: %status 134 heapwarden run -- %t abort-handled clean 2>&1 | grep '(1 crashed before'
// RUN: %status 23 heapwarden run -- env -i %t return leak

// A child that the C library knows nothing of cannot be checked, and is a gap.
// RUN: %status 125 heapwarden run -- %t bare clean 2>&1 | grep 'forked 1 process that could not'

// A child does not repeat its parent's leak.
// RUN: %status 23 heapwarden run -- %t inherit leak 2>&1 | FileCheck %s
// CHECK: 100 bytes in 1 block
#define _GNU_SOURCE
#include <linux/sched.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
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

static sigjmp_buf beforeAbort;

static void onAbort(int number) {
  if (is("abort-survived"))
    siglongjmp(beforeAbort, 1);
}

static int workInClone(void *unused) {
  work();
  return 0;
}

static long forkWithoutLibrary(void) {
  long result = SYS_fork;
  __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
  return result;
}

/// True in a parent that leaves the work to its child.
static int startsChild(void) {
  static char *stack;
  if (is("clone"))
    return clone(workInClone, (stack = malloc(1 << 18)) + (1 << 18), SIGCHLD, NULL);
  if (is("SYS_clone"))
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (is("SYS_clone3")) {
    struct clone_args arguments = {.exit_signal = SIGCHLD};
    const long child = syscall(SYS_clone3, &arguments, sizeof arguments);
    // Containers often deny this call.
    return child < 0 ? fork() : child;
  }
  return is("fork") ? fork() : is("_Fork") ? _Fork() : is("bare") && forkWithoutLibrary();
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
  if (is("destructor") || (startsChild() && wait(NULL)))
    return 0;
  work();
  if (is("exit"))
    exit(0);
  if (is("_exit"))
    _exit(0);
  if (is("SYS_exit_group"))
    syscall(SYS_exit_group, 0);
  if (is("abort-survived") || is("abort-handled")) {
    signal(SIGABRT, onAbort);
    if (!sigsetjmp(beforeAbort, 1))
      abort();
    raise(SIGKILL);
  }
  if (is("abort-sent")) {
    signal(SIGABRT, onAbort);
    kill(getpid(), SIGABRT);
    raise(SIGKILL);
  }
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
