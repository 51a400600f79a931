// The corner cases of the C functions. The plain build shows that glibc agrees with each.
// RUN: gcc -w -fno-builtin %s -o %t.plain && %t.plain
// RUN: heapwarden gcc -w -fno-builtin %s -o %t && %t
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 %t
// RUN: heapwarden gcc -w -fno-builtin -static %s -o %t.static && %t.static
#define _GNU_SOURCE
#include "Inputs/require.h"
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

#define REFUSED(call, error) (errno = 0, REQUIRE((call) == NULL && errno == (error)))

static void useAligned(void *block, size_t alignment, size_t size) {
  REQUIRE(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
  memset(block, 1, malloc_usable_size(block));
  free(block);
}

static void alignments(void) {
  void *block = NULL;
  for (size_t alignment = 8; alignment <= 1 << 21; alignment *= 2) {
    for (size_t size = 0; size < 400000; size = size * 7 + 1) {
      REQUIRE(posix_memalign(&block, alignment, size) == 0);
      useAligned(block, alignment, size);
      useAligned(memalign(alignment, size), alignment, size);
    }
    useAligned(aligned_alloc(alignment, alignment), alignment, alignment);
  }
  useAligned(memalign(48, 1), 64, 1);
  useAligned(valloc(1), 4096, 1);
  useAligned(pvalloc(4097), 4096, 8192);
  block = &block;
  REQUIRE(posix_memalign(&block, 4, 1) == EINVAL && posix_memalign(&block, 24, 1) == EINVAL);
  REQUIRE(posix_memalign(&block, 0, 1) == EINVAL && posix_memalign(&block, 64, SIZE_MAX) == ENOMEM);
  REQUIRE(block == &block);
  REFUSED(memalign(SIZE_MAX, 1), EINVAL);
}

static void impossibleSizes(void) {
  char *kept = strdup("kept");
  REFUSED(malloc(SIZE_MAX), ENOMEM);
  REFUSED(malloc((size_t)1 << 47), ENOMEM);
  REFUSED(calloc(SIZE_MAX / 2 + 2, 2), ENOMEM);
  REFUSED(pvalloc(SIZE_MAX - 1), ENOMEM);
  REFUSED(realloc(kept, SIZE_MAX - 20), ENOMEM);
  REFUSED(reallocarray(kept, SIZE_MAX / 4 + 2, 4), ENOMEM);
  REQUIRE(strcmp(kept, "kept") == 0);
  free(kept);
}

static void zeroAndNull(void) {
  void *first = malloc(0), *second = realloc(NULL, 0);
  REQUIRE(first && second && first != second);
  REQUIRE(realloc(first, 0) == NULL && malloc_usable_size(NULL) == 0);
  errno = EDOM;
  free(second);
  free(NULL);
  free(malloc(1 << 20));
  REQUIRE(errno == EDOM);
}

static void callocZeroesUsedMemory(void) {
  for (int round = 0; round < 12; ++round) {
    for (size_t size = 1; size < 2000000; size = size * 5 + 3) {
      char *block = calloc(size, 1);
      REQUIRE(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
      memset(block, 0xff, size);
      free(block);
    }
  }
}

static void statistics(void) {
  const struct mallinfo2 before = mallinfo2();
  void *small = malloc(5000), *large = malloc(40 << 20);
  const struct mallinfo2 during = mallinfo2();
  REQUIRE(during.uordblks - before.uordblks >= 5000 && during.uordblks - before.uordblks < 6000);
  REQUIRE(during.hblks == before.hblks + 1 && during.hblkhd - before.hblkhd >= 40 << 20);
  REQUIRE(during.arena == during.uordblks + during.fordblks);
  free(small);
  free(large);
  REQUIRE(mallinfo2().hblkhd == before.hblkhd && mallinfo2().uordblks == before.uordblks);
  REQUIRE(mallopt(M_MMAP_THRESHOLD, 1 << 20) == 1 && malloc_info(1, stdout) == EINVAL);
  malloc_stats();
}

int main(void) {
  alignments();
  impossibleSizes();
  zeroAndNull();
  callocZeroesUsedMemory();
  statistics();
  return 0;
}
