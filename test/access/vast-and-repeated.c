// Faults of a vast extent, and calls that come very often, end in good time and are judged rightly.
// RUN: heapwarden gcc -w -g -O1 %s -o %t
// DEFINE: %{run} = prlimit --cpu=20 heapwarden run -- %t
// RUN: %status 23 %{run} negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %status 23 %{run} scope 2>&1 | FileCheck %s --check-prefix=SCOPE
// RUN: %status 23 %{run} beyond 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: %status 23 %{run} header 2>&1 | FileCheck %s --check-prefix=HEADER
// RUN: %status 23 %{run} released 2>&1 | FileCheck %s --check-prefix=RELEASED
// RUN: %{run} jumps
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static volatile long minusOne = -1;

static char *mapped(size_t size) {
  return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void negative(void) {
  char *block = malloc(10);
  // NEGATIVE-DAG: repeated.c:[[#@LINE+1]]: error: write by 'memset' with the negative length -1 runs past the end of char[10] [overrun]
  memset(block, 0, minusOne);
  free(block);
  // NEGATIVE-DAG: repeated.c:[[#@LINE+1]]: error: write{{.*}}[overrun]
  memset(mapped(4096), 0, minusOne);
  // NEGATIVE: 2 findings (2 overruns); 1 process checked{{$}}
}

static void scope(void) {
  enum { size = 2 << 20 };
  volatile char *volatile kept;
  {
    char buffer[size];
    kept = buffer;
  }
  for (int at = 0; at < size; ++at)
    // SCOPE: repeated.c:[[#@LINE+1]]: error: write{{.*}}'buffer'{{.*}}[use-after-scope]
    kept[at] = 1;
  // SCOPE: 1 finding (1 use-after-scope); 1 process checked{{$}}
}

__attribute__((noinline)) static void beyond(void) {
  volatile char buffer[1 << 20];
  for (int round = 0; round < 1000000; ++round)
    // BEYOND: repeated.c:[[#@LINE+1]]: error: write{{.*}}'buffer'{{.*}}[overrun]
    buffer[sizeof buffer - minusOne] = 1;
  // BEYOND: 1 finding (1 overrun); 1 process checked{{$}}
}

// This writes over the compiler's description of the frame, which lies before the first local.
__attribute__((noinline)) static void header(void) {
  volatile long numbers[4];
  for (long at = 3 * minusOne; at < 4; ++at)
    // HEADER: repeated.c:[[#@LINE+1]]: error: write{{.*}}'numbers'{{.*}}[underrun]
    numbers[at] = 1;
  // HEADER: 1 finding (1 underrun); 1 process checked{{$}}
}

static void released(void) {
  char *block = malloc(64 << 20);
  free(block);
  // RELEASED-DAG: repeated.c:[[#@LINE+1]]: {{.*}}write of 100 bytes by 'read'
  read(open("/dev/zero", O_RDONLY), block + (1 << 20), 100);
  // RELEASED-DAG: repeated.c:[[#@LINE+1]]: {{.*}}read of 100 bytes by 'write'
  write(open("/dev/null", O_WRONLY), block + (2 << 20), 100);
}

static void jumpOften(void) {
  static jmp_buf landing;
  for (volatile int round = 0; round < 200000; ++round)
    if (!_setjmp(landing))
      _longjmp(landing, 1);
}

static void jumps(void) {
  ucontext_t home, fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = mapped(40 << 20), .ss_size = 1 << 16};
  fiber.uc_link = &home;
  makecontext(&fiber, jumpOften, 0);
  swapcontext(&home, &fiber);
}

#define CASE(name) strcmp(argv[1], #name) ? (void)0 : name()

int main(int argc, char **argv) {
  CASE(negative);
  CASE(scope);
  CASE(beyond);
  CASE(header);
  CASE(released);
  CASE(jumps);
}
