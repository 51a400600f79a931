// RUN: heapwarden --strict --bounds gcc -w -O2 %s -o %t.gcc
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run -- %t.gcc 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds clang -w -O2 %s -o %t.clang
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run -- %t.clang 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds gcc -w %s -o %t.plain
// RUN: %status 23 heapwarden run -- %t.plain 2>&1 | FileCheck %s
#include <stdlib.h>

struct Node {
  struct Node *next;
  int value;
  unsigned flag : 1;
  int tail[];
};

void *volatile kept[64];
int keptCount;
volatile long sink;
volatile int ten = 10;
#define KEEP(pointer) (kept[keptCount++] = (pointer))

static void subscripts(void) {
  int *a = calloc(10, sizeof *a), *b = calloc(10, sizeof *b), *c = calloc(10, sizeof *c);
  KEEP(a), KEEP(b), KEEP(c);
  for (int i = 0; i <= ten; i++)
    a[i] = i;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes to element 10 of int[10]{{.*}}[overrun]
  volatile long distance = c - b;
  b[distance] = 7;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes{{.*}}run]
  if (c[0] == 7)
    abort();
  sink = *(c + ten - 11);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 4 bytes{{.*}}[underrun]
  short (*grid)[3] = KEEP(calloc(2, sizeof *grid));
  sink = grid[ten][1];
  // CHECK-DAG: :[[@LINE-1]]: error: read of 2 bytes{{.*}}[overrun]
  for (char *p = KEEP(calloc(10, 1)), *end = p + ten; p <= end; p++)
    sink += *p;
  // CHECK-DAG: :[[@LINE-1]]: error: read of 1 byte{{.*}}[overrun]
  unsigned *words = KEEP(calloc(6, 1));
  sink = words[1] & 0xffff;
  sink = words[1] & 0x1ffff;
  // CHECK-DAG: :[[@LINE-1]]: error: read of 3 bytes{{.*}}[overrun]
}

static void members(void) {
  struct Node *small = KEEP(malloc(12));
  small->value = 1;
  small->flag = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 1 byte{{.*}}[overrun]
  struct Node *flexible = KEEP(malloc(sizeof *flexible + sizeof(int)));
  flexible->tail[0] = 1;
  flexible->tail[ten - 9] = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes{{.*}}[overrun]
}

static void releasesInLoops(void) {
  struct Node head = {calloc(1, sizeof head)};
  free(head.next);
  struct Node *node = &head;
  for (int i = 0; i < ten - 8; i++, node = head.next)
    sink += node->value;
  // CHECK-DAG: :[[@LINE-1]]: error: read of 4 bytes{{.*}}[use-after-free]
  int *p = calloc(10, sizeof *p);
  for (int i = 0; i < ten; i++) {
    sink += p[i];
    // CHECK-DAG: :[[@LINE-1]]: error: read of 4 bytes{{.*}}[use-after-free]
    if (i == 5)
      free(p);
  }
  char *shrinking = calloc(40, 1);
  for (int i = 0; i < ten - 8; i++) {
    sink += shrinking[39];
    // CHECK-DAG: :[[@LINE-1]]: error: read of 1 byte{{.*}}[overrun]
    KEEP(shrinking = realloc(shrinking, 39));
  }
}

__attribute__((no_sanitize("address"))) static int optsOut(char *p) { return p[ten]; }

int main(void) {
  subscripts();
  members();
  releasesInLoops();
  sink = optsOut(KEEP(malloc(10)));
  // CHECK: 11 findings
}
