// Each bad call is one finding at its own line, and the program goes on.
// DEFINE: %{check} = env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden --strict gcc -w -O2 %s -o %t && %{check}
// RUN: heapwarden --strict gcc -w -static %s -o %t && %{check}
// RUN: heapwarden --strict clang -w %s -o %t && %{check}
// RUN: heapwarden --strict clang -w -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %{check}
// RUN: gcc -w -g -fno-builtin %s -o %t && env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run --preload -- %t 2>&1 | FileCheck %s
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

void *volatile kept[64];
int keptCount;
volatile long sink;
const char *volatile nine = "123456789";

// Eight bytes without a terminator, of a size that the compiler cannot see.
#define BLOCK() (kept[keptCount] = memset(malloc(8), 'x', 8), (char *)kept[keptCount++])

static void format(char *to, const char *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  vsnprintf(to, 100, text, arguments);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 10 bytes{{.*}}[overrun]
  va_end(arguments);
}

static void writes(void) {
  memcpy(BLOCK(), nine, 9);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 9 bytes{{.*}}[overrun]
  memset(BLOCK() - 2, 0, 4);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 4 bytes{{.*}}[underrun]
  memset(BLOCK(), 0, 1 << 30);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of {{.*}}[overrun]
  sink = strlen(strcpy(BLOCK(), nine));
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 10 bytes{{.*}}[overrun]
  strncpy(BLOCK(), "a", 9);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 9 bytes{{.*}}[overrun]
  strncat(strcpy(BLOCK(), "abcde"), nine, 3);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 4 bytes{{.*}}[overrun]
  wcscpy((wchar_t *)BLOCK(), L"ab");
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 12 bytes{{.*}}[overrun]
  sprintf(BLOCK(), "%s!", nine);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 11 bytes{{.*}}[overrun]
  snprintf(BLOCK(), 9, "%900s", nine);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 9 bytes{{.*}}[overrun]
  swprintf((wchar_t *)BLOCK(), 100, L"%d", 123);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 16 bytes{{.*}}[overrun]
  format(BLOCK(), "%s", nine);
}

static void reads(void) {
  sink = memcmp(BLOCK(), nine, 9);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 9 bytes{{.*}}[overrun]
  sink = strlen(BLOCK());
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of {{.*}}[overrun]
  sink = strcmp("xxxxxxxx", BLOCK());
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 9 bytes{{.*}}[overrun]
  sink = (long)strchr(BLOCK(), 'y');
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of {{.*}}[overrun]
  sink = (long)memchr(BLOCK(), 'y', 9);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 9 bytes{{.*}}[overrun]
  free(strdup(BLOCK()));
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 9 bytes{{.*}}[overrun]
  printf("%.9s\n", BLOCK());
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 9 bytes{{.*}}[overrun]
  char *released = BLOCK();
  free(released);
  puts(released);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of {{.*}}[use-after-free]
}

static void inputs(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  write(ends[0], nine, 9);
  read(ends[1], BLOCK(), 100);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 9 bytes{{.*}}[overrun]
  write(ends[0], BLOCK(), 10);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}read of 10 bytes{{.*}}[overrun]
  recv(ends[1], BLOCK() + 1, 100, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 8 bytes{{.*}}[overrun]
  getrandom(BLOCK(), 11, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 11 bytes{{.*}}[overrun]
  readlink("/proc/self/exe", BLOCK(), 12);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 12 bytes{{.*}}[overrun]
  FILE *file = fmemopen((char *)nine, 9, "r");
  fgets(BLOCK(), 100, file);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 10 bytes{{.*}}[overrun]
  rewind(file);
  fread(BLOCK(), 3, 100, file);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}write of 9 bytes{{.*}}[overrun]
  fclose(file);
}

int main(void) {
  writes();
  reads();
  inputs();
  // CHECK: 26 findings
}
