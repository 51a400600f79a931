// The rewritten site stands in where the module has no line tables, is gone or was rebuilt.
// RUN: %fresh && cp %s leak.c && heapwarden gcc -g leak.c -o program && heapwarden gcc -g -DOTHER leak.c -o other
// RUN: strip program -o stripped && %status 23 heapwarden run -- ./stripped 2>&1 | FileCheck %s
// RUN: cp program gone && %status 23 heapwarden run -- sh -c './gone; rm gone' 2>&1 | FileCheck %s
// RUN: %status 23 heapwarden run -- sh -c './program; mv other program' 2>&1 | FileCheck %s --implicit-check-not=unrelated

// Sources are found behind a prefix map, from a build folder.
// RUN: mkdir build && cd build && heapwarden gcc -g -ffile-prefix-map=%t=. %t/leak.c -o mapped
// RUN: %status 23 heapwarden run -- ./mapped 2>&1 | FileCheck %s

// No debuginfod server is asked.
// RUN: %status 23 env DEBUGINFOD_URLS=http://127.0.0.1:9 strace -f -e trace=socket -o calls heapwarden run -- ../stripped
// RUN: not grep AF_INET calls
#include <stdlib.h>

void *volatile sink;

#ifdef OTHER
void unrelated(void) {
  for (int i = 0; i < 100; ++i)
    free(sink = calloc(i, i));
}
#endif

int main(void) {
  // CHECK: leak.c:[[@LINE+2]]: error: 12 bytes in 1 block made by 'malloc' are leaked
  // CHECK-NEXT: sink = malloc(12);
  sink = malloc(12);
  sink = NULL;
}
