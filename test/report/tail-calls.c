// RUN: %fresh
// RUN: heapwarden gcc -O2 -g %s -o gcc && heapwarden gcc -O2 -gdwarf-4 %s -o gcc4 && heapwarden clang -O2 -g %s -o clang
// RUN: for program in gcc gcc4 clang; do %status 23 ./$program 2>&1 | FileCheck %s || exit 1; done
#include <stdlib.h>

void *volatile sink;
volatile int choice;

// CHECK: error: 300 bytes
// CHECK: in main, through outer ({{.*}}tail-calls.c:[[@LINE+5]]), through inner
// CHECK-SAME: tail-calls.c:[[@LINE+3]]), through allocate ({{.*}}tail-calls.c:[[@LINE+2]])

__attribute__((noinline)) void *allocate(size_t size) { return malloc(size); }
__attribute__((noinline)) void *inner(size_t size) { return allocate(size + choice); }
__attribute__((noinline)) void *outer(size_t size) { return inner(size * 3); }

// Where two jumps could have led there, neither is guessed.
// CHECK: error: 100 bytes
// CHECK: in main, through allocate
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
