// RUN: heapwarden rewrite %s -- -ffile-prefix-map=%S/= | FileCheck %s
#include <stdlib.h>
#include <string.h>

struct Point {
  int x, y;
};

void forms(struct Point *p, void *raw, long *aligned) {
  p = malloc(8);
  // CHECK: p = __heapwarden_block(malloc(8), "malloc-family.c:[[@LINE-1]]", "struct Point", 0x8000201);
  raw = (short *)calloc(2, 2);
  // CHECK: raw = (short *) __heapwarden_block(calloc(2, 2), "{{.*}}", "short", 0x2000002);
  raw = __builtin_realloc(raw, 1);
  // CHECK: raw = __heapwarden_block(__builtin_realloc(raw, 1), "{{.*}}", 0, 0x3);
  raw = strdup("text");
  // CHECK: raw = __heapwarden_text(strdup("text"), "{{.*}}", "char", 0x100000a);
  posix_memalign((void **)&aligned, 64, 8);
  // CHECK: __heapwarden_posix_memalign(posix_memalign, (void **)&aligned, 64, 8, "{{.*}}", "long", 0x8000006);
  (free)(p);
  // CHECK: (free)(__heapwarden_free(p, "{{.*}}", 0, 0xf));
}

int unevaluated(void) { return sizeof(malloc(1)) + _Generic(malloc(1), void *: 1); }
// CHECK: return sizeof(malloc(1)) + _Generic(malloc(1), void *: 1);

void pointer(void (*free)(void *), void *p) { free(p); }
// CHECK: { free(p); }

#line 7 "odd \"name\".y"
void renamed(void *p) { free(p); }
// CHECK: __heapwarden_free(p, "odd \042name\042.y:7",
