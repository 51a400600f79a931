// RUN: heapwarden gcc -g -pthread %s -o %t && %t 2>&1 | FileCheck %s

// The calls can be made from a debugger, and the scan works under it and under strace.
// RUN: gdb -q -nx -batch -ex 'break ready' -ex run -ex 'call (void)heapwarden_describe(block + 2)' \
// RUN:   -ex 'print (long)heapwarden_verify()' -ex continue %t 2>&1 | FileCheck %s --check-prefix=GDB
// GDB: at offset 2 of a live block of 10 bytes
// GDB: = 0
// GDB: exited normally
// RUN: strace -f -o /dev/null %t

// In an unchecked build the header needs no library, in any dialect.
// RUN: gcc -I %build/include -pthread %s -o %t.plain && %t.plain 2>&1 | count 0
// RUN: gcc -std=c89 -pedantic -Wall -Wextra -Werror -fsyntax-only -include %build/include/heapwarden/heapwarden.h -xc /dev/null
// RUN: g++ -std=c++98 -pedantic -Wall -Wextra -Werror -fsyntax-only -include %build/include/heapwarden/heapwarden.h -xc++ /dev/null
#include <heapwarden/heapwarden.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int initialised = 1, zeroed;
char *block;
static int *volatile otherLocal;

static void *waitForEver(void *unused) {
  int local;
  otherLocal = &local;
  pause();
  abort();
  return unused;
}

void ready(void) {}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, waitForEver, NULL);
  while (!otherLocal)
    usleep(1000);
  block = malloc(10);
  ready();

  heapwarden_describe((void *)main);     // CHECK: is in the code of {{.*}}describe.c.tmp
  heapwarden_describe("text");           // CHECK: is in the constants of
  heapwarden_describe(&initialised);     // CHECK: is in the data of
  heapwarden_describe(&zeroed);          // CHECK: is in the bss of
  heapwarden_describe(&thread);          // CHECK: is in the stack of thread [[#MAIN:]] (main)
  heapwarden_describe(otherLocal);       // CHECK: is in the stack of thread {{[0-9]+$}}
  heapwarden_describe((void *)0x100000); // CHECK: is not mapped
  heapwarden_describe(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  // CHECK: is in a mapping of the program's own

  heapwarden_print_chunks();     // CHECK: in use 10 bytes by malloc at {{.*}}describe.c:
  heapwarden_print_statistics(); // CHECK: live blocks = {{[1-9]}}
  free(block);
  heapwarden_describe(block); // CHECK: at offset 0 of a released block of 10 bytes
  return 0;
}
