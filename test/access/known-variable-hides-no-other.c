// One statement overruns whichever variable it is handed. Each is a finding of its own.
// RUN: heapwarden gcc -w -g %s -o %t.gcc && heapwarden clang -w -g -O2 %s -o %t.clang
// RUN: for pair in "0 1" "2 3" "0 2"; do \
// RUN:   set -- $pair && %status 23 heapwarden run --json %t.json -- %t.gcc 1 $1 && \
// RUN:   for program in %t.gcc %t.clang; do \
// RUN:     heapwarden run --baseline %t.json -- $program 1 $1 $1 && \
// RUN:     %status 23 heapwarden run --baseline %t.json -- $program 1 $2 && \
// RUN:     %status 23 heapwarden run --baseline %t.json -- $program 1 $1 $2 || exit 1; \
// RUN:   done || exit 1; \
// RUN: done

// A loop that runs on through the next variable is still one.
// RUN: for program in %t.gcc %t.clang; do for first in 0 1 2 3; do \
// RUN:   %status 23 heapwarden run -- $program 100 $first 2>&1 | FileCheck %s || exit 1; \
// RUN: done; done
// CHECK: heapwarden: 1 finding (1 overrun)
#include <stdlib.h>

char first[8], second[8];

__attribute__((noinline)) void readPast(volatile char *bytes, int excess) {
#pragma GCC unroll 1
  for (int index = 0; index < 8 + excess; ++index)
    bytes[index];
}

int main(int count, char **arguments) {
  char third[8], fourth[8];
  char *variables[] = {first, second, third, fourth};
  for (int index = 2; index < count; ++index)
    readPast(variables[atoi(arguments[index])], atoi(arguments[1]));
  return 0;
}
