// RUN: heapwarden --strict --bounds gcc -w -O2 %s -o %t.gcc
// RUN: %status 23 heapwarden run -- %t.gcc 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds clang -w -O2 %s -o %t.clang
// RUN: %status 23 heapwarden run -- %t.clang 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds gcc -w %s -o %t.plain
// RUN: %status 23 heapwarden run -- %t.plain 2>&1 | FileCheck %s --implicit-check-not='note: also'
#include <stdlib.h>

struct Node {
  struct Node *next;
  int value;
  int tail[1];
};

struct Account {
  char name[8];
  long balance;
};

void *volatile kept[64];
int keptCount;
volatile long sink;
volatile int ten = 10;
#define KEEP(pointer) (kept[keptCount++] = (pointer))

static void intoOtherBlocks(void) {
  int *a = KEEP(calloc(10, sizeof *a));
  int *b = KEEP(calloc(10, sizeof *b));
  int *c = KEEP(calloc(10, sizeof *c));
  volatile long distance = c - a;
  a[distance] = 7;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes{{.*}}run]
  if (c[0] == 7)
    abort();
  distance = c - b;
  sink = *(b + distance);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 4 bytes{{.*}}run]
  struct Node *nodes = KEEP(calloc(2, sizeof *nodes));
  sink = nodes[ten * 100].value;
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}[overrun]
}

// The compiler's checks see these, and nothing is said twice.
static void intoGuards(void) {
  int *numbers = calloc(10, sizeof *numbers);
  KEEP(numbers);
  numbers[ten] = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes to element 10 of int[10]{{.*}}[overrun]
  struct Node *flexible = KEEP(malloc(sizeof *flexible + sizeof(int)));
  flexible->tail[ten - 9] = 1;
  flexible->tail[ten - 8] = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes{{.*}}[overrun]
}

struct Account global;

static void intoOtherMembers(void) {
  struct Account *account = KEEP(calloc(1, sizeof *account)), local = {"", ten};
  account->name[ten - 3] = 1;
  account->name[ten - 2] = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 1 byte {{.*}}index 8 {{.*}}8 elements{{.*}}[overrun]
  sink = local.name[ten];
  // CHECK-DAG: :[[@LINE-1]]: error: read of 1 byte {{.*}}index 10 {{.*}}8 elements{{.*}}[overrun]
  global.name[ten] = 1;
  // CHECK-DAG: :[[@LINE-1]]: error: write of 1 byte {{.*}}index 10 {{.*}}8 elements{{.*}}[overrun]
}

__attribute__((no_sanitize("address"))) static int optsOut(char *p, char *q) { return p[q - p]; }

static void correct(void) {
  sink = optsOut(KEEP(calloc(10, 1)), KEEP(calloc(10, 1)));
  int *fromOne = (int *)KEEP(calloc(10, sizeof(int))) - 1;
  sink = fromOne[ten];
  struct Node *shortLast = KEEP(calloc(1, sizeof *shortLast + 12));
  sink = shortLast[ten - 9].value + (&shortLast[ten] - shortLast);
}

int main(void) {
  intoOtherBlocks();
  intoGuards();
  intoOtherMembers();
  correct();
  // CHECK: 8 findings
}
