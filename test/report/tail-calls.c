// RUN: %fresh
// RUN: heapwarden gcc -O2 -g %s -o gcc && heapwarden gcc -O2 -gdwarf-4 %s -o gcc4 && heapwarden clang-22 -O2 -g %s -o clang
// RUN: for program in gcc gcc4 clang; do %status 23 ./$program 2>&1 | FileCheck %s || exit 1; done
#include <stdlib.h>

void *volatile sink;
volatile int choice;

// CHECK: error: 400 bytes
// CHECK: in allocate
__attribute__((noinline)) void *allocate(size_t size) { return malloc(size); }
// CHECK-NEXT: called from inner ({{.*}}tail-calls.c:[[@LINE+1]])
__attribute__((noinline)) void *inner(size_t size) { return allocate(size + choice); }
// CHECK-NEXT: called from outer ({{.*}}tail-calls.c:[[@LINE+1]])
__attribute__((noinline)) void *outer(size_t size) { return inner(size * 3); }
// CHECK-NEXT: called from main

// Where two jumps could have led there, neither is guessed.
// CHECK: also allocated here, 100 bytes
// CHECK-NEXT: called from main
__attribute__((noinline)) void *either(size_t size) {
  if (choice)
    return inner(size);
  return allocate(size);
}

int main(int argc, char **argv) {
  (void)argv;
  sink = outer(100 * argc);
  sink = either(100 * argc);
  sink = NULL;
}
