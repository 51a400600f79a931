// What the runtime records of wrong types, and of double and invalid releases.
// RUN: heapwarden g++ -w -std=c++17 -pthread %s -o %t
// RUN: %status 23 env HEAPWARDEN_OPTIONS=tool=/nonexistent %t 2>&1 | grep -E '"kind"|went on' | FileCheck %s
// RUN: %status 23 env HEAPWARDEN_OPTIONS=tool=/nonexistent:guard_pages=0 %t 2>&1 | grep -E '"kind"|went on' | FileCheck %s
#include <new>
#include <stdio.h>
#include <stdlib.h>

struct Base {
  long value;
};
struct Owner : Base {
  char *text = new char[77];
  ~Owner() { delete[] text; }
};
struct SameSize : Base {
  ~SameSize() {}
};
struct Second {
  long other;
};
struct Both : Base, Second {};
struct Polymorphic {
  virtual ~Polymorphic() {}
};
struct Loud {
  ~Loud() { fputs("\"kind\":\"destructor\"\n", stderr); }
};

void *operator new(size_t, void *place, int) { return place; }

static long global;

static void wrongTypes() {
  // CHECK: "id":[[#BASE:]],"kind":"wrong-type-delete"{{.*}}"cause":"base","destructors_skipped":1
  delete static_cast<Base *>(new Owner);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"cause":"base","destructors_skipped":1
  delete static_cast<Base *>(new SameSize);
  // CHECK-NEXT: "id":[[#SECOND:]],"kind":"wrong-type-delete"{{.*}}"cause":"second-base","offset":8
  delete static_cast<Second *>(new Both);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"cause":"array-through-base"
  delete[] static_cast<Base *>(new Both[2]);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"cause":"array-through-base","destructors_skipped":2
  delete[] static_cast<Base *>(new SameSize[2]);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"cause":"void"
  delete static_cast<void *>(new Base);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"bytes":20,"cause":"size","released_size":10
  operator delete(operator new(20), 10);
  // CHECK-NEXT: "wrong-type-delete"{{.*}}"cause":"alignment","alignment":64,"released_alignment":0
  operator delete(operator new(20, std::align_val_t{64}));
}

static void doubleAndInvalid() {
  // CHECK-NEXT: "double-free"{{.*}}"first_released"
  Polymorphic *object = new Polymorphic;
  delete object;
  delete object;
  // CHECK-NEXT: "double-free"{{.*}}"bytes":100000000
  void *huge = malloc(100000000);
  free(huge);
  free(huge);
  // CHECK-NEXT: "invalid-free"{{.*}}"bytes":30,"offset":9
  char *text = static_cast<char *>(malloc(30));
  free(text + 9);
  free(text);
  // CHECK-NEXT: "invalid-free"{{.*}}"region":"bss"
  free(&global);
  // CHECK-NEXT: "invalid-free"{{.*}}"region":"unmapped"
  free(reinterpret_cast<void *>(-64));
  // The destructor runs once, at the end of the scope.
  // CHECK-NEXT: "invalid-free"{{.*}}"region":"stack"
  // CHECK-NEXT: "destructor"
  Loud local;
  delete &local;
}

// None of these is a fault, though each leaves a record that has gone stale.
static void staleRecords() {
  SameSize *replaced = new SameSize;
  replaced->~SameSize();
  delete new (replaced) Second;

  struct Fleeting {
    Fleeting() { delete this; }
  };
  new Fleeting;

  // The compiler passes the size of the base.
  struct Larger : Polymorphic {
    long more[4];
  };
  ::delete static_cast<Polymorphic *>(new Larger);

  struct Slab {
    char bytes[sizeof(SameSize)];
  };
  Slab *slab = new Slab;
  (new (slab, 0) SameSize)->~SameSize();
  delete slab;
}

int main() {
  wrongTypes();
  doubleAndInvalid();
  staleRecords();
  // CHECK-NEXT: "id":[[#ARRAY:]],"kind":"mismatched-dealloc"{{.*}}"elements":4{{.*}}"destructors_skipped":3
  delete new Owner[4];
  // CHECK-NEXT: "underrun"{{.*}}"elements":2,"array_count_bytes":8,"offset":0
  SameSize *counted = new SameSize[2];
  counted[-1].value = 99;
  delete[] counted;
  // CHECK-NEXT: went on
  fputs("went on\n", stderr);
  // CHECK-DAG: "leak"{{.*}}"blocks":1,"bytes":77,"caused_by":[[#BASE]]
  // CHECK-DAG: "leak"{{.*}}"blocks":1,"bytes":16,"caused_by":[[#SECOND]]
  // CHECK-DAG: "leak"{{.*}}"blocks":3,"bytes":231,"caused_by":[[#ARRAY]]
}
