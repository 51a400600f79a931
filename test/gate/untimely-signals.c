// A test may end its server while the runtime starts, or while the server is ending by itself.
// That leaves no gap.
// RUN: heapwarden gcc %s -o %t
// RUN: for moment in start flush scan; do \
// RUN:   MOMENT=$moment heapwarden run -- sh -c '%t; true' 2>&1 | FileCheck %s || exit 1; \
// RUN: done
// CHECK: heapwarden: no findings; 1 process checked{{$}}
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// The runtime starts before getenv works.
static int isChosen(const char *setting) {
  static char variables[1 << 16];
  const int file = open("/proc/self/environ", O_RDONLY);
  const ssize_t size = read(file, variables, sizeof variables);
  close(file);
  return memmem(variables, size, setting, strlen(setting)) != NULL;
}

static void signalOnceIf(const char *setting) {
  static int hasSignalled;
  if (isChosen(setting) && !hasSignalled++)
    kill(getpid(), SIGTERM);
}

const char *__lsan_default_suppressions(void) {
  signalOnceIf("MOMENT=start");
  return "";
}

int __lsan_is_turned_off(void) {
  signalOnceIf("MOMENT=scan");
  return 0;
}

static ssize_t flush(void *cookie, const char *bytes, size_t size) {
  signal(SIGTERM, exit);
  signalOnceIf("MOMENT=flush");
  signal(SIGTERM, SIG_DFL);
  return size;
}

int main(void) {
  fputs("last words", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush}));
  return 0;
}
