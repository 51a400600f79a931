// A guard page never turns a system call into a silent EFAULT, or into a short count.
// RUN: gcc -w -g %s -o %t && %status 23 heapwarden run --preload -- %t 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void *volatile kept[7];

int main(void) {
  int ends[2];
  pipe(ends);
  char text[100] = {0};
  write(ends[1], text, sizeof text);
  free(kept[0] = malloc(sizeof(int)));
  ioctl(ends[0], FIONREAD, kept[0]);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}'ioctl'{{.*}}[use-after-free]
  fstat(ends[0], kept[1] = malloc(16));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 144 bytes by 'fstat'{{.*}}[overrun]
  printf("read %zd\n", read(ends[0], kept[2] = malloc(16), 200));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 100 bytes by 'read'{{.*}}[overrun]
  // CHECK-DAG: read 100
  free(kept[5] = malloc(64));
  syscall(SYS_getcwd, kept[5], 64, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}'syscall'{{.*}}[use-after-free]
  free(kept[6] = strdup("argument"));
  execl("/bin/true", "true", kept[6], NULL);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}'exec'{{.*}}[use-after-free]

  // The page and the check of the call both see this one.
  size_t (*volatile length)(const char *) = strlen;
  length(kept[4] = memset(malloc(16), 'x', 16));
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}[overrun]

  // Here it is the other pointer that is at fault.
  stat((const char *)8, kept[3] = malloc(sizeof(struct stat)));
  // CHECK: 6 findings
}
