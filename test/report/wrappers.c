// A finding is headed by the caller of a function that only hands the block on.
// RUN: %fresh && heapwarden gcc -w %s -o gcc && heapwarden clang -w -O2 -g %s -o clang
// RUN: for program in gcc clang; do %status 23 ./$program 2>&1 | FileCheck %s || exit 1; done
#include <stdlib.h>
#include <string.h>

struct session {
  long id[8];
};
typedef struct {
  char *name;
} Item;

void *volatile sink;
void *(*volatile allocate)(size_t) = malloc;

__attribute__((noinline)) void *xmalloc(size_t size) {
  void *block = allocate(size);
  if (!block)
    abort();
  return block;
}

__attribute__((noinline)) void xfree(void *block) {
  if (block)
    free(block);
}

Item *create(void) {
  Item *item = (Item *)xmalloc(sizeof *item);
  if (item == NULL)
    return NULL;
  memset(item, 0, sizeof *item);
  return item;
}

char *parse(int isBad) {
  char *text = xmalloc(5);
  sink = text;
  if (isBad)
    return NULL;
  return text;
}

int main(int argc, char **argv) {
  sink = malloc(1);
  xfree(sink);
  // CHECK: wrappers.c:[[@LINE+3]]: error: {{.*}} a second time
  // CHECK: in main, through xfree
  // CHECK: wrappers.c:[[@LINE-3]]: note: first released here
  xfree(sink);
  // CHECK: wrappers.c:[[@LINE+3]]: error: 64 bytes in 1 block made by 'xmalloc' for '{{(struct )?}}session'
  // CHECK: ^~~~~~~{{$}}
  // CHECK-NEXT: in main, through xmalloc ({{.*}}wrappers.c:18)
  struct session *current = xmalloc(sizeof *current);
  sink = current;
  // CHECK: wrappers.c:[[@LINE+1]]: error: 8 bytes in 1 block made by 'create' for 'Item'
  sink = create();
  // A function that can lose the block itself is no wrapper.
  // CHECK: wrappers.c:38: error: 5 bytes
  sink = parse(argc);
  sink = current = NULL;
}
