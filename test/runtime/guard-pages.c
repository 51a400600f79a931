// Guard pages name the line in code that was never rewritten.
// RUN: gcc -w -g -fno-builtin %s -o %t
// DEFINE: %{check} = %status 23 heapwarden run --preload -- %t
// RUN: %{check} read-after 2>&1 | FileCheck %s --check-prefixes=READ,ONE
// RUN: %{check} write-past 2>&1 | FileCheck %s --check-prefixes=PAST,ONE
// RUN: %{check} endless 2>&1 | FileCheck %s --check-prefix=ENDLESS
// RUN: %{check} large-after 2>&1 | FileCheck %s --check-prefixes=LARGE,ONE
// RUN: %{check} blocked 2>&1 | FileCheck %s --check-prefixes=READ,ONE
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 heapwarden run --preload -- %t read-after
// ONE-DAG: went on
// ONE-DAG: 1 finding

// Where only guard bytes saw the write, the report's own option finds the line.
// RUN: %{check} late 2> %t.first
// RUN: env $(grep -om1 'HEAPWARDEN_OPTIONS=watch=[0-9]*' %t.first) %{check} late 2>&1 | FileCheck %s --check-prefix=WATCH
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile char sink;

static void useAfterFree(size_t size) {
  char *block = malloc(size);
  free(block);
  // READ-DAG: guard-pages.c:[[#@LINE+2]]: error: read{{.*}}[use-after-free]
  // LARGE-DAG: guard-pages.c:[[#@LINE+1]]: error: read{{.*}}[use-after-free]
  sink = block[size / 2];
}

static void overrun(size_t length) {
  char *block = malloc(32);
  for (size_t index = 0; index < length; ++index)
    // PAST-DAG: guard-pages.c:[[#@LINE+2]]: error: write{{.*}}[overrun]
    // ENDLESS: guard-pages.c:[[#@LINE+1]]: error: write{{.*}}[overrun]
    block[index] = 1;
  free(block);
}

static void lateOffByOne(void) {
  for (int round = 0; round < 300; ++round) {
    char *block = malloc(10);
    memset(block, 0, 10);
    // WATCH: guard-pages.c:[[#@LINE+1]]: error: write{{.*}}[overrun]
    block[round == 250 ? 10 : 9] = 1;
    free(block);
  }
}

int main(int count, char **arguments) {
  const char *mode = arguments[1];
  sigset_t all;
  sigfillset(&all);
  if (strcmp(mode, "blocked") == 0)
    sigprocmask(SIG_BLOCK, &all, NULL);
  if (strcmp(mode, "read-after") == 0 || strcmp(mode, "blocked") == 0)
    useAfterFree(24);
  else if (strcmp(mode, "large-after") == 0)
    useAfterFree(1 << 20);
  else if (strcmp(mode, "late") == 0)
    lateOffByOne();
  else
    overrun(strcmp(mode, "endless") == 0 ? 1 << 30 : 100);
  fputs("went on\n", stderr);
  return 0;
}
