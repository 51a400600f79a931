// What a unit declares of operator delete goes into the traits of each delete-expression.
// RUN: heapwarden rewrite %s -- -std=c++20 | FileCheck %s -DPLAIN=2010 -DGLOBAL=2010
// RUN: heapwarden rewrite %s -- -std=c++20 -DMEMBER | FileCheck %s -DPLAIN=10 -DGLOBAL=2010
// RUN: heapwarden rewrite %s -- -std=c++20 -DDESTROYING | FileCheck %s -DPLAIN=4010 -DGLOBAL=6010
#include <new>

struct Node {
#if defined(MEMBER)
  void operator delete(void *);
#elif defined(DESTROYING)
  void operator delete(Node *, std::destroying_delete_t);
#endif
};

void drop(Node *a, Node *b) {
  delete a;
  // CHECK: __heapwarden_delete(a, "{{.*}}", 0x[[PLAIN]])
  ::delete b;
  // CHECK: __heapwarden_delete(b, "{{.*}}", 0x[[GLOBAL]])
}
