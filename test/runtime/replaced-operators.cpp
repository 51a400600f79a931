// The operators that a program does not replace forward to those that it does.
// RUN: heapwarden g++ -w -std=c++17 -DNEW -DDELETE %s -o %t && %t | FileCheck %s --check-prefix=BOTH
// RUN: heapwarden g++ -w -std=c++17 -DNEW -DDELETE -static %s -o %t && %t | FileCheck %s --check-prefix=BOTH
// RUN: heapwarden g++ -w -std=c++17 -DNEW %s -o %t && %t | FileCheck %s --check-prefix=NEW
// RUN: heapwarden g++ -w -std=c++17 -DDELETE %s -o %t && %t | FileCheck %s --check-prefix=DELETE
// BOTH: 4 new, 4 delete
// NEW: 4 new, 0 delete
// DELETE: 0 new, 4 delete
#include <new>
#include <stdio.h>
#include <stdlib.h>

static int news, deletes;

#ifdef NEW
void *operator new(size_t size) { return ++news, malloc(size); }
#endif
#ifdef DELETE
void operator delete(void *block) noexcept { ++deletes, free(block); }
#endif

struct Counted {
  ~Counted() {}
};

int main() {
  news = deletes = 0;
  delete new int;
  delete[] new Counted[2];
  delete new (std::nothrow) Counted;
  delete[] new (std::nothrow) char[3];
  printf("%d new, %d delete\n", news, deletes);
}
