// RUN: heapwarden rewrite %s -- -ffile-prefix-map=%S/= | FileCheck %s
// RUN: heapwarden rewrite %s -- -O2 -D_FORTIFY_SOURCE=2 | FileCheck %s --check-prefix=FORTIFY
#include <stdio.h>
#include <string.h>

struct Entry {
  char name[8];
};

void calls(char *p, struct Entry *entry, int n) {
  memcpy(p, entry, n);
  // CHECK: __heapwarden_memcpy("library-calls.c:[[@LINE-1]]", p, entry, n);
  __builtin___strcpy_chk(p, entry->name, 9);
  // CHECK: __heapwarden_builtin___strcpy_chk("{{.*}}", p, entry->name, 9);
  sprintf(p, "%d", n);
  // CHECK: __heapwarden_print("{{.*}}", "sprintf", p, -1ul, -1, -1ul, "%d", n);
  // FORTIFY: __heapwarden_print("{{.*}}", "sprintf", p, -1ul, 1, __builtin_object_size(p, 1), "%d", n);
  printf("%p %.3s", p, p);
  // CHECK: printf("%p %.3s", p, __heapwarden_printed(p, 3, "{{.*}}", "printf"));
  printf("%.*s", n, p);
  // CHECK: printf("%.*s", n, __heapwarden_printed(p, n, "{{.*}}", "printf"));
  printf("%.*s", n++, p);
  // CHECK: printf("%.*s", n++, p);
}

void offTheHeap(int n) {
  struct Entry local;
  memcpy(&local.name[1], "text", n);
  // CHECK: {{^}}  memcpy(&local.name[1], "text", n);
  snprintf(local.name, 8, "%s", "text");
  // CHECK: {{^}}  snprintf(local.name, 8, "%s", "text");
}
