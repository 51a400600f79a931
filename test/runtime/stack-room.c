// Recursion that fits the plain build's stack fits the checked build's, whose frames are larger.
// RUN: ulimit -S -s 8192
// RUN: for build in "gcc -O0" "gcc -O2" "clang -O0" "clang -O2" "gcc -O1 -static"; do \
// RUN:   $build -pthread %s -o %t.plain && heapwarden $build -pthread %s -o %t || exit 1; \
// RUN:   for place in main raised default c11 small; do \
// RUN:     depth=$(%t.plain measure $place) && %t.plain $place $depth && %t $place $depth || exit 1; \
// RUN:   done; \
// RUN: done

// The program sees its own limit and its own attributes, and a stack that it supplies is kept.
// RUN: heapwarden gcc -pthread %s -o %t
// RUN: %t unchanged

// Sweeps see a stale pointer in the added room.
// RUN: %t sweep

// Recursion without end is still an overflow.
// RUN: for place in main default small; do \
// RUN:   not heapwarden run -- %t $place -1 2>&1 | grep -i 'stack overflow' || exit 1; \
// RUN: done

// A hard limit leaves some room, or none.
// RUN: (ulimit -H -s 65536 && %t main $(%t.plain measure main))
// RUN: (ulimit -H -s 8192 && %t main 100)

// No room is added without instrumented code, or under a limit on memory, whenever that is set.
// RUN: not %t narrow
// RUN: (ulimit -v 4000000 && %t narrow)
// RUN: %t limit-and-narrow
// RUN: heapwarden --light gcc -pthread %s -o %t.light && %t.light narrow
// RUN: gcc -pthread %s -o %t.plain && heapwarden run --preload -- %t.plain narrow
#define _GNU_SOURCE
#include "Inputs/require.h"
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>

enum { mebibyte = 1 << 20, usual = 8 * mebibyte, raised = 24 * mebibyte, small = mebibyte / 4 };

static long depth;
static char *volatile frames[2];
static char *volatile escaped;
static jmp_buf top;

__attribute__((noinline)) static void descend(long left) {
  char first = 0, second = 0, third = 0;
  escaped = &first, escaped = &second, escaped = &third;
  frames[left & 1] = __builtin_frame_address(0);
  if (left == 0)
    longjmp(top, 1);
  if (left != LONG_MIN)
    descend(left - 1);
  escaped = NULL;
}

static void *recurse(void *unused) {
  if (!setjmp(top))
    descend(depth);
  return unused;
}

static int recurseInC11(void *unused) {
  recurse(unused);
  return -7;
}

static void *inThread(const pthread_attr_t *attributes, void *(*routine)(void *)) {
  pthread_t thread;
  void *result;
  REQUIRE(pthread_create(&thread, attributes, routine, NULL) == 0);
  REQUIRE(pthread_join(thread, &result) == 0);
  return result;
}

static void inSmallThread(void *(*routine)(void *)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, small);
  inThread(&attributes, routine);
}

static void setLimit(int resource, rlim_t bytes) {
  struct rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = bytes;
  REQUIRE(setrlimit(resource, &limit) == 0);
}

/// Returns the size of the stack that was asked for.
static long recurseIn(const char *place) {
  if (strcmp(place, "main") == 0) {
    recurse(NULL);
  } else if (strcmp(place, "raised") == 0) {
    setLimit(RLIMIT_STACK, raised);
    recurse(NULL);
    return raised;
  } else if (strcmp(place, "default") == 0) {
    inThread(NULL, recurse);
  } else if (strcmp(place, "c11") == 0) {
    thrd_t thread;
    int result;
    REQUIRE(thrd_create(&thread, recurseInC11, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == -7);
  } else {
    inSmallThread(recurse);
    return small;
  }
  return usual;
}

static void *churnInAddedRoom(void *unused) {
  char *volatile filler = memset(alloca(2 * small), 0, 2 * small);
  // A few blocks may be kept by chance, through copies elsewhere.
  enum { count = 100 };
  void *volatile *stale = alloca(count * sizeof *stale);
  for (int index = 0; index < count; ++index)
    free(stale[index] = malloc(700));
  for (int round = 0; round < 200000; ++round) {
    void *block = malloc(700);
    for (int index = 0; index < count; ++index)
      REQUIRE(block != stale[index]);
    free(block);
  }
  return unused;
}

static struct {
  size_t stackBytes, guardBytes;
  sigset_t blocked;
} seen;

static void *lookAround(void *unused) {
  pthread_attr_t own;
  pthread_getattr_np(pthread_self(), &own);
  pthread_attr_getstacksize(&own, &seen.stackBytes);
  pthread_attr_getguardsize(&own, &seen.guardBytes);
  pthread_attr_destroy(&own);
  pthread_sigmask(SIG_BLOCK, NULL, &seen.blocked);
  return unused;
}

static void requireUnchanged(void) {
  struct rlimit limit;
  REQUIRE(getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == usual);

  pthread_attr_t attributes, before;
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, small);
  pthread_attr_setguardsize(&attributes, 65536);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  before = attributes;
  REQUIRE(pthread_setattr_default_np(&attributes) == 0);
  for (int isDefault = 0; isDefault < 2; ++isDefault) {
    inThread(isDefault ? NULL : &attributes, lookAround);
    REQUIRE(seen.stackBytes > small && seen.stackBytes < usual);
    REQUIRE(seen.guardBytes == 65536 && sigismember(&seen.blocked, SIGUSR1));
  }
  REQUIRE(memcmp(&before, &attributes, sizeof before) == 0);

  void *supplied = mmap(NULL, small, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_attr_setstack(&attributes, supplied, small);
  inThread(&attributes, lookAround);
  REQUIRE(seen.stackBytes == small);
  pthread_attr_destroy(&attributes);
}

static int isNarrow(void) {
  char *below = (char *)((size_t)__builtin_frame_address(0) / mebibyte * mebibyte) - mebibyte;
  inThread(NULL, lookAround);
  return seen.stackBytes == usual && msync(below, 1, MS_ASYNC) != 0;
}

int main(int count, char **arguments) {
  if (strcmp(arguments[1], "measure") == 0) {
    depth = 1;
    const long bytes = recurseIn(arguments[2]);
    printf("%ld\n", bytes / 5 * 4 / (frames[1] - frames[0]));
  } else if (strcmp(arguments[1], "unchanged") == 0) {
    requireUnchanged();
  } else if (strcmp(arguments[1], "sweep") == 0) {
    inSmallThread(churnInAddedRoom);
  } else if (strstr(arguments[1], "narrow")) {
    if (strstr(arguments[1], "limit"))
      setLimit(RLIMIT_AS, 4000L * mebibyte);
    return !isNarrow();
  } else {
    depth = atol(arguments[2]);
    recurseIn(arguments[1]);
  }
}
