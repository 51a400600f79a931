// The type at a wrapper's caller goes into a section that is not loaded, and the call stays as it is.
// RUN: heapwarden rewrite %s | FileCheck %s --check-prefix=TEXT
// RUN: heapwarden --strict gcc -ffile-prefix-map=%S/= -c %s -o %t.o
// RUN: llvm-objcopy --dump-section .heapwarden_conversions=- %t.o %t.copy | tr '\0\t' '\n|' > %t.gcc
// RUN: FileCheck %s --match-full-lines --implicit-check-not='{{.+}}' < %t.gcc
// RUN: heapwarden --strict clang -O2 -ffile-prefix-map=%S/= -c %s -o %t.o
// RUN: llvm-objcopy --dump-section .heapwarden_conversions=- %t.o %t.copy | tr '\0\t' '\n|' | diff %t.gcc -
#include <stdlib.h>
#include <string.h>

typedef void *Pointer;
typedef struct Node {
  struct Node *next;
} Node;
struct Hooks {
  void *(*obtain)(size_t);
} hooks;
void *take(size_t);
Pointer poolAlloc(size_t);

void calls(Node *node, void *raw) {
  node = take(8);
  // TEXT: {{^}}  node = take(8);
  // CHECK: [[@LINE-2]]|8|Node|conversions.c
  raw = (short *)hooks.obtain(2);
  // CHECK: [[@LINE-1]]|2|short|conversions.c
  struct Opaque *opaque = poolAlloc(1);
  // CHECK: [[@LINE-1]]|0|struct Opaque|conversions.c
  raw = take(8);
  node = malloc(8);
  node = memset(node, 0, 8);
}
