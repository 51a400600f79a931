#include <stdio.h>
#include <stdlib.h>

void _Py_MergeZeroLocalRefcount(void *object) {}

int main(void) {
  const char *allocator = getenv("PYTHONMALLOC");
  printf("allocator: %s\n", allocator ? allocator : "");
}
