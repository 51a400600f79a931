// Under --light, watched blocks stay inaccessible long after their release.
// RUN: heapwarden --light gcc -g -O1 -w %s -o %t
// RUN: %status 23 %t overrun 2> %t.first
// RUN: %status 23 env $(grep -o 'HEAPWARDEN_OPTIONS=watch=[0-9]*' %t.first) %t 2>&1 | FileCheck %s
#include <stdlib.h>

static char *volatile blocks[100];

int main(int argc, char **argv) {
  for (int index = 0; index < 100; ++index)
    blocks[index] = malloc(40);
  blocks[0][argc > 1 ? 40 : 0] = 1;
  for (int index = 0; index < 100; ++index)
    free(blocks[index]);
  if (argc == 1)
    // CHECK: watched-releases.c:[[#@LINE+1]]: error: {{.*}}[use-after-free]
    blocks[0][3] = 1;
  return 0;
}
