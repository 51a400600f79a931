// How the heap grows, splits, coalesces, resizes and shrinks.
// Without sweeps, a released block's memory comes back at a known time.
// RUN: heapwarden --light gcc -w -fno-builtin %s -o %t && env HEAPWARDEN_OPTIONS=guard_pages=0 %t
#define _GNU_SOURCE
#include "Inputs/require.h"
#include <heapwarden/heapwarden.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *firstBreak;

static int isBelowBreak(const char *block) {
  return block >= firstBreak && block < (char *)sbrk(0);
}

static size_t mappedBlocks(void) {
  struct heapwarden_statistics statistics;
  heapwarden_get_statistics(&statistics);
  return statistics.mapped_blocks;
}

// An early block always moves.
static char *resize(char *block, size_t size) { return realloc(block, size); }

static void coalescesBothWaysAndSplits(void) {
  char *blocks[5];
  malloc_trim(0);
  for (int index = 0; index < 5; ++index)
    blocks[index] = malloc(40000);
  REQUIRE(isBelowBreak(blocks[0]) && blocks[4] - blocks[0] == 4 * 40960);
  free(blocks[1]);
  free(blocks[3]);
  free(blocks[2]);
  malloc_trim(0);
  char *whole = malloc(120000);
  REQUIRE(whole == blocks[1]);
  free(whole);
  malloc_trim(0);
  char *front = malloc(50000), *back = malloc(50000);
  REQUIRE(front == blocks[1] && back > front && back < blocks[4]);
  free(front), free(back), free(blocks[0]), free(blocks[4]);
}

static void resizesInPlace(void) {
  static const size_t sizes[] = {20000, 30000, 100000, 24000};
  int moves = 0;
  for (int round = 0; round < 6000; ++round) {
    char *block = NULL;
    moves = 0;
    malloc_trim(0);
    for (int step = 0; step < 4; ++step) {
      char *resized = resize(block, sizes[step]);
      moves += block && resized != block;
      block = resized;
    }
    free(block);
  }
  REQUIRE(moves == 0);
}

static void mapsFromThreshold(void) {
  char *below = malloc(128 * 1024 - 1), *from = malloc(128 * 1024);
  REQUIRE(isBelowBreak(below) && !isBelowBreak(from) && mappedBlocks() == 1);
  strcpy(from, "survives");
  from = resize(resize(from, 8 << 20), 64 << 20);
  REQUIRE(strcmp(from, "survives") == 0 && mappedBlocks() == 1);
  free(below), free(from);

  mallopt(M_MMAP_THRESHOLD, 4096);
  from = malloc(4096);
  REQUIRE(mappedBlocks() == 1);
  free(from);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  below = malloc(900000);
  REQUIRE(isBelowBreak(below));
  free(below);
}

static void trimsItself(void) {
  static char *blocks[1000];
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  for (int index = 0; index < 1000; ++index)
    blocks[index] = malloc(50000);
  REQUIRE((char *)sbrk(0) - firstBreak > 50000000);
  for (int index = 1000; index--;)
    free(blocks[index]);
  REQUIRE((char *)sbrk(0) - firstBreak < 4 << 20);
}

static void sharesTheBreak(void) {
  char *own = memset(sbrk(12345), 7, 12345);
  char *after = malloc(900000), *more = memset(malloc(900000), 1, 900000);
  char *top = memset(sbrk(100), 7, 100);
  free(after), free(more);
  malloc_trim(0);
  REQUIRE(own[0] == 7 && own[12344] == 7 && top[99] == 7 && sbrk(0) == top + 100);

  // A mapping in its way stops the break for good.
  char *wall = (char *)(((size_t)sbrk(0) + 8191) & ~(size_t)4095);
  REQUIRE(mmap(wall, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) ==
          wall);
  char *blocks[40];
  for (int index = 0; index < 40; ++index)
    blocks[index] = memset(malloc(900000), 1, 900000);
  REQUIRE(!isBelowBreak(blocks[39]) && mappedBlocks() == 0 && heapwarden_verify() == 0);
  for (int index = 0; index < 40; ++index)
    free(blocks[index]);
  malloc_trim(0);
}

int main(void) {
  firstBreak = (char *)sbrk(0) - mallinfo2().arena;
  coalescesBothWaysAndSplits();
  resizesInPlace();
  mapsFromThreshold();
  trimsItself();
  sharesTheBreak();
  return heapwarden_verify();
}
