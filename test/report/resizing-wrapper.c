// A function may hand on the block that it is given to release, and still keep the one that it makes.
// RUN: heapwarden gcc -w %s -o %t && %status 23 %t 2>&1 | FileCheck %s
#include <stdlib.h>

void *volatile kept;

void replace(void *old, size_t size) { kept = realloc(old, size); }

int main(void) {
  char *text = malloc(1);
  // CHECK: resizing-wrapper.c:[[@LINE+3]]: error: {{.*}} [use-after-free]
  // CHECK: resizing-wrapper.c:[[@LINE+1]]: note: released here
  replace(text, 5000);
  *text = 0;
  // CHECK: resizing-wrapper.c:7: error: 5,000 bytes in 1 block made by 'realloc'
  kept = NULL;
}
