#include <stdlib.h>

void *volatile sink;

__attribute__((noinline)) void *xmalloc(size_t size) {
  void *block = malloc(size);
  if (!block)
    abort();
  return block;
}

__attribute__((noinline)) void *makeRow(void) { return xmalloc(48); }

void load(int rows) {
  for (int row = 0; row < rows; ++row) {
    sink = makeRow();
  }
  // MORE IN LOAD
}

void save(void) {
  sink = malloc(16);
  // MORE IN SAVE
}

// MORE FUNCTIONS

int main(int argc, char **argv) {
  (void)argv;
  load(argc);
  save();
  // MORE IN MAIN
  sink = NULL;
}
