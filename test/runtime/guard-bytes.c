// Writes leave evidence, which is laid at the door of one block.
// RUN: heapwarden --light gcc -w -g %s -o %t
// DEFINE: %{check} = %status 23 env HEAPWARDEN_OPTIONS=guard_pages=0 %t
// RUN: %{check} through 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %{check} kept 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %{check} back 2>&1 | FileCheck %s --check-prefixes=CHECK,UNDER
// RUN: %{check} released 2>&1 | FileCheck %s --check-prefixes=CHECK,RELEASED
// RUN: %status 134 env HEAPWARDEN_OPTIONS=guard_pages=0 %t crash 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %status 23 heapwarden run -- %t exec 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %{check} leap 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER

// The instrumentation sees each of these writes, and its evidence is then no second finding.
// RUN: heapwarden gcc -w -g %s -o %t
// RUN: %{check} through 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %{check} kept 2>&1 | FileCheck %s --check-prefixes=CHECK,OVER
// RUN: %{check} released 2>&1 | FileCheck %s --check-prefixes=CHECK,RELEASED
// OVER-DAG: [overrun]
// UNDER-DAG: [underrun]
// RELEASED-DAG: [use-after-free]
#include <stdlib.h>
#include <unistd.h>

char *blocks[7];

static void fill(char *from, char *to) {
  while (from < to)
    *from++ = 'x';
}

int main(int count, char **arguments) {
  for (int index = 0; index < 3; ++index)
    blocks[index] = malloc(40);
  // CHECK-DAG: guard-bytes.c:[[#@LINE+1]]
  char *culprit = blocks[3] = malloc(40);
  // CHECK: 1 finding
  for (int index = 4; index < 7; ++index)
    blocks[index] = malloc(40);
  switch (arguments[1][0]) {
  case 't':
    fill(culprit, blocks[6] + 4);
    break;
  case 'k':
    fill(culprit, culprit + 41);
    return 0;
  case 'c':
    fill(culprit, culprit + 41);
    abort();
  case 'e':
    fill(culprit, culprit + 41);
    execlp("true", "true", NULL);
  case 'l':
    fill(culprit + 48, culprit + 56);
    break;
  case 'b':
    fill(culprit - 19, culprit + 1);
    break;
  case 'r':
    free(culprit);
    blocks[3] = NULL;
    fill(culprit + 20, culprit + 21);
  }
  // The neighbours are released first.
  for (int index = 0; index < 7; ++index)
    free(blocks[(index + 4) % 7]);
  return 0;
}
