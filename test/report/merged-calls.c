// Where the line table and the site differ, as when the optimiser merges two calls, the site
// corrects the frame and adds none.
// RUN: %fresh && heapwarden gcc -g %s -o program && %status 23 heapwarden run -- sh -c './program; cat $HEAPWARDEN_GATE/*.records | head -c 100000 | tr -d "\0" > records'
// RUN: sed 's|"site": *"[^"]*"|"site":"merged-calls.c:1"|' records | %status 23 heapwarden explain 2>&1 | FileCheck %s
// CHECK: /merged-calls.c:1: error: 12 bytes
// CHECK-NEXT: 1 | // Where the line table
// CHECK-NEXT: in main
// CHECK-NOT: called from
#include <stdlib.h>

void *volatile sink;

int main(void) {
  sink = malloc(12);
  sink = NULL;
}
