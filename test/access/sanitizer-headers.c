// Whatever Clang's sanitizer headers declare can be linked, but for what programs define themselves.
// RUN: clang -E -P %s | grep -oE '\b__(asan|lsan|sanitizer)_\w+\(' | tr -d '(' | sort -u | \
// RUN:   grep -vE '_hook(_|$)|_default_|_on_error|_turned_off|_return_address' | sed 's/.*/&,/' > %t.inc
// RUN: grep -q __asan_locate_address %t.inc
// RUN: heapwarden clang -w -g -fsanitize=address -DNAMES='"%t.inc"' %s -o %t
// RUN: heapwarden run -- %t
#include "../runtime/Inputs/require.h"
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <string.h>

#ifdef NAMES
void *volatile declared[] = {
#include NAMES
};
#endif

static void describesBlocks(void) {
  char *block = malloc(30), text[4096];
  void *start, *trace[4], *offset;
  size_t size;
  REQUIRE(!strcmp(__asan_locate_address(block + 5, text, sizeof text, &start, &size), "heap"));
  REQUIRE(start == block && size == 30);
  REQUIRE(!strcmp(__asan_locate_address(text, NULL, 0, NULL, NULL), "stack"));
  REQUIRE(!__asan_get_free_stack(block, trace, 4, NULL));
  free(block);
  REQUIRE(__asan_get_free_stack(block, trace, 4, NULL));
  REQUIRE(__asan_get_alloc_stack(block, trace, 1, NULL) == 1);
  REQUIRE(__sanitizer_get_module_and_offset_for_pc(trace[0], text, sizeof text, &offset));
  REQUIRE(strstr(text, "sanitizer-headers"));
  __sanitizer_symbolize_pc(trace[0], "%L", text, sizeof text);
  REQUIRE(strstr(text, "sanitizer-headers"));
}

// After so much copying, a large block is resized in place.
static void reallocTakesPoisonOff(void) {
  enum { size = 1 << 20 };
  volatile char *pool = malloc(size);
  for (int round = 0; round < 200; ++round) {
    __asan_poison_memory_region(pool, 64);
    pool = realloc((void *)pool, size + round);
    pool[0] = 1;
  }
  free((void *)pool);
}

int main(void) {
  describesBlocks();
  reallocTakesPoisonOff();
}
