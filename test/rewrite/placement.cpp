// A placement calls the runtime only where it may replace an object whose type is on record.
// RUN: heapwarden --strict g++ -O2 %s -Wl,--wrap=__heapwarden_made -o %t && %t | FileCheck %s
// RUN: heapwarden --strict clang++ %s -Wl,--wrap=__heapwarden_made -o %t && %t | FileCheck %s
#include <cstdio>
#include <cstdlib>
#include <new>

volatile int calls;
extern "C" void __real___heapwarden_made(void *, const char *, const char *, unsigned long);
extern "C" void __wrap___heapwarden_made(void *pointer, const char *site, const char *type,
                                         unsigned long traits) {
  calls = calls + 1;
  __real___heapwarden_made(pointer, site, type, traits);
}

struct Node {
  long fields[5];
};
struct Old : Node {
  ~Old() {}
};
class Polymorphic {
  virtual ~Polymorphic() = default;
  long fields[4];
};
struct OwnOperator {
  void operator delete(void *) {}
};

template <class T> T *place(const char *name, void *memory) {
  calls = 0;
  T *object = new (memory) T;
  std::printf("%s: %d\n", name, calls);
  return object;
}

int main() {
  static long pool[8];
  place<Node>("plain", pool);      // CHECK:      plain: 0
  place<OwnOperator>("own", pool); // CHECK-NEXT: own: 1
  Old *old = new Old;
  place<Polymorphic>("virtual", pool); // CHECK-NEXT: virtual: 0
  place<long>("other size", pool);     // CHECK-NEXT: other size: 0
  // Had the runtime not been told, this would look like a delete through a base class.
  old->~Old();
  delete place<Node>("same size", old); // CHECK-NEXT: same size: 1
}
