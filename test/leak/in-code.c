// Checks and exemptions that the program asks for, by heapwarden's names and LeakSanitizer's.
// RUN: heapwarden gcc -w -g -pthread %s -o %t
// RUN: %t ignore
// RUN: %status 23 %t marks 2>&1 | FileCheck %s --check-prefix=MARKS
// RUN: %status 23 heapwarden run -- %t marks 2>&1 | FileCheck %s --check-prefix=MARKS
// RUN: %status 23 env HEAPWARDEN_OPTIONS=check_signal=10 %t signal 2>&1 | FileCheck %s --check-prefix=SIGNAL
// RUN: %status 23 %t lsan 2>&1 | FileCheck %s --check-prefix=LSAN
// RUN: %t turned-off
// RUN: %status 23 %t after-final 2>&1 | FileCheck %s --check-prefix=SIGNAL
// RUN: heapwarden run -- %t only-final
#include "../runtime/Inputs/require.h"
#include <heapwarden/heapwarden.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *mode = "";

int __lsan_is_turned_off(void) { return strcmp(mode, "turned-off") == 0; }
const char *__lsan_default_suppressions(void) { return "leak:knownLeak\n"; }

static void scrub(void) {
  volatile char frames[8192];
  explicit_bzero((char *)frames, sizeof frames);
}

static void knownLeak(void) { void *volatile lost = malloc(1); }

static void *ownerOfBlock(size_t size) {
  void **owner = malloc(size);
  *owner = malloc(5);
  return owner;
}

static void lose(size_t size) { void *volatile lost = malloc(size); }

static void ignore(void) {
  heapwarden_ignore(ownerOfBlock(8));
  __lsan_ignore_object(ownerOfBlock(8));
  heapwarden_begin_ignoring();
  __lsan_disable();
  __lsan_enable();
  lose(1);
  heapwarden_end_ignoring();
  knownLeak();
}

static void *sleepForEver(void *unused) {
  sleep(1000);
  abort();
}

static void marks(void) {
  pthread_t sleeper;
  pthread_create(&sleeper, NULL, sleepForEver, NULL);
  usleep(50000);
  lose(111);
  const unsigned mark = heapwarden_mark();
  void *volatile held = malloc(1);
  knownLeak();
  scrub();
  REQUIRE(heapwarden_check_leaks_since(mark) == 0);
  lose(222);
  scrub();
  // MARKS-NOT: 111 bytes
  // MARKS: 222 bytes
  REQUIRE(heapwarden_check_leaks_since(mark) == 1);
  // MARKS: 111 bytes
  REQUIRE(heapwarden_check_leaks() == 1);
  REQUIRE(heapwarden_check_leaks() == 0 && __lsan_do_recoverable_leak_check() == 1);
  usleep(10000);
  free(held);
  // MARKS: went on
  // MARKS: 1 finding (1 leak); 333 bytes
}

int main(int count, char **arguments) {
  mode = arguments[1];
  if (strstr(mode, "-final"))
    __lsan_do_leak_check();
  if (strcmp(mode, "ignore") == 0) {
    ignore();
  } else if (strcmp(mode, "marks") == 0) {
    marks();
  } else {
    for (int repeat = 0; repeat < 10; ++repeat)
      lose(333);
    scrub();
  }
  // SIGNAL: [leak]
  // SIGNAL: went on
  if (strcmp(mode, "signal") == 0)
    raise(SIGUSR1);
  if (strcmp(mode, "after-final") == 0)
    REQUIRE(__lsan_do_recoverable_leak_check() == 1);
  // LSAN: [leak]
  // LSAN-NOT: went on
  if (strcmp(mode, "lsan") == 0)
    __lsan_do_leak_check();
  fputs("went on\n", stderr);
  return 0;
}
