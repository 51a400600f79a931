// RUN: heapwarden gcc -g -w %s -o %t
// RUN: gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break heapwarden_on_finding' -ex run \
// RUN:   -ex backtrace -ex 'call (void)heapwarden_describe(block)' -ex continue -ex continue %t 2>&1 | FileCheck %s
// RUN: env HEAPWARDEN_OPTIONS=watch=1 gdb -nx -batch -ex run %t 2>&1 | FileCheck %s --check-prefix=WATCH
// RUN: env HEAPWARDEN_OPTIONS=watch=1 %status 23 %t 2>&1 | not grep 'watch= is off'
// WATCH: note: watch= is off, since {{.*}} the debugger
#include <stdlib.h>

char *volatile block;

void make(void) { block = malloc(24); }
void drop(void) { free(block); }

int main(void) {
  make();
  drop();
  // CHECK: [double-free]
  // CHECK: Breakpoint 1, {{.*}}heapwarden_on_finding
  // CHECK: in main () at {{.*}}debugger.c:[[@LINE+1]]
  free(block);
  // CHECK: of a released block of 24 bytes
  // CHECK: debugger.c:12: note: released here
  // CHECK: called from main ({{.*}}debugger.c:16)
  // CHECK: debugger.c:11: note: allocated here
  // CHECK: called from main ({{.*}}debugger.c:15)
  make();
  block = NULL;
  // CHECK: Breakpoint 1, {{.*}}heapwarden_on_finding
  // CHECK: [leak]
}
