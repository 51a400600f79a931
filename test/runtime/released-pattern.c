// A read after free that no check sees is still named, once what it read is used as a pointer.
// RUN: heapwarden --light gcc -w %s -o %t
// RUN: %status 23 env HEAPWARDEN_OPTIONS=guard_pages=0 heapwarden run -- %t 2>&1 | FileCheck %s --check-prefixes=CHECK,FOLLOWED
// RUN: %status 23 env HEAPWARDEN_OPTIONS=guard_pages=0 heapwarden run -- %t free 2>&1 | FileCheck %s --check-prefixes=CHECK,FREED
#include <stdlib.h>

struct node {
  struct node *next;
};

int main(int count, char **arguments) {
  struct node *node = calloc(1, sizeof *node);
  free(node);
  // FREED: released-pattern.c:[[#@LINE+2]]: error:
  if (count > 1)
    free(node->next);
  // FOLLOWED: released-pattern.c:[[#@LINE+1]]: error:
  return count == 1 && node->next->next;
  // CHECK-SAME: use of a pointer that was read from {{.*}} after its release [use-after-free]
}
