// Vast released blocks give back their addresses when the program limits those.
// RUN: heapwarden --light gcc -O1 %s -o %t && %t
// RUN: heapwarden gcc -O1 %s -o %t && %t
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

int main(void) {
  for (int round = 0; round < 10; ++round) {
    char *volatile block = malloc(256 << 20);
    free(block);
  }
  const struct rlimit limit = {1 << 30, 1 << 30};
  setrlimit(RLIMIT_AS, &limit);
  return mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}
