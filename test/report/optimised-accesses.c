// The optimiser leaves no frame for a tail call, and none for an inlined function's locals.
// RUN: %fresh
// RUN: heapwarden gcc -w -O2 -g %s -o gcc && heapwarden clang -w -O2 -g %s -o clang
// RUN: for program in gcc clang; do %status 23 ./$program 2>&1 | FileCheck %s || exit 1; done
#include <stdlib.h>
#include <string.h>

const char *volatile text = "a long name";
char *volatile block;
volatile int eight = 8;

// CHECK-DAG: optimised-accesses.c:[[@LINE+1]]: error: write of 12 bytes by 'strcpy'
__attribute__((noinline)) char *setName(char *name) { return strcpy(name, text); }

static inline __attribute__((always_inline)) int readPastLocal(void) {
  // CHECK-DAG: optimised-accesses.c:[[@LINE+1]]: note: declared here
  char digits[8] = {0};
  // A system header's macro puts line markers between the declaration and the frame's function.
  char *volatile digit = NULL;
  digit = digits + eight;
  return *digit;
}

int main(void) {
  block = malloc(4);
  setName(block);
  free(block);
  eight = readPastLocal();
}
