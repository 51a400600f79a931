// At a limit malloc fails cleanly, and recovers for other sizes after frees.
// RUN: heapwarden gcc -fno-builtin %s -o %t
// RUN: for limit in 200000 230000 262144; do (ulimit -v $limit; %t 80) || exit 1; done
// RUN: (ulimit -d 131072; %t 40)
#include "Inputs/require.h"
#include <errno.h>

static size_t leastBytes;

static void exhaust(size_t size) {
  void **newest = NULL;
  size_t total = 0;
  errno = 0;
  for (void **block; (block = malloc(size)); total += size) {
    *block = newest;
    newest = block;
    REQUIRE(total < 1 << 29);
  }
  REQUIRE(errno == ENOMEM && total > leastBytes);
  while (newest) {
    void **older = *newest;
    free(newest);
    newest = older;
  }
}

int main(int argc, char **argv) {
  leastBytes = (size_t)atoi(argv[argc - 1]) << 20;
  exhaust(200);
  exhaust(600);
  exhaust(200);
  exhaust(1 << 20);
  exhaust(60000);
  exhaust(3000);
  exhaust(20 << 20);
  return 0;
}
