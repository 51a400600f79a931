// Objects that have no block of their own keep their types.
// RUN: heapwarden g++ -w %s -o %t && %status 23 %t 2>&1 | FileCheck %s
#include <stdlib.h>

struct Pooled {
  static void *operator new(size_t) {
    static long slot[8];
    return slot;
  }
  static void operator delete(void *) {}
};
struct Larger : Pooled {
  long more;
};

struct Tracked {
  static void *operator new(size_t size) { return static_cast<char *>(malloc(size + 16)) + 16; }
  long value;
};

int main() {
  delete new Pooled;
  // CHECK: pools.cpp:[[#@LINE+1]]: error: {{.*}}'new Larger'{{.*}}'Pooled'{{.*}}[wrong-type-delete]
  delete static_cast<Pooled *>(new Larger);
  // CHECK: error: 24 bytes in 1 block made by 'new Tracked' are leaked
  new Tracked;
  // CHECK: 2 findings
}
