// C23's sized forms of free must be told the size that the block has.
// RUN: heapwarden gcc -g %s -o %t
// RUN: heapwarden run -- %t
// RUN: %status 23 heapwarden run -- %t wrong 2>&1 | FileCheck %s
#include <stdlib.h>
#include <string.h>

void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

int main(int count, char **arguments) {
  const int error = count > 1;
  free_sized(NULL, 5);
  free_sized(strdup("four"), 5);
  free_sized(calloc(3, 7), 21);
  free_sized(realloc(malloc(100), 90), 90);
  // Only the last round is wrong, and by then the pair is known to the fast path.
  for (int left = 50000; left--;)
    // CHECK: sized-free.c:[[#@LINE+1]]: error: 'free' releases {{.*}} as one of 23 bytes [wrong-type-delete]
    free_sized(malloc(24), 24 - (error && !left));
  // CHECK: sized-free.c:[[#@LINE+1]]: error: 'free' releases {{.*}} as one of 127 bytes
  free_aligned_sized(aligned_alloc(64, 128), 64, 128 - error);
  return 0;
}
