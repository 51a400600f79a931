// A block that a class's operator delete forgets is a leak. One whose destructor is running is not.
// RUN: for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do \
// RUN:   heapwarden $compiler -w -g %s -o %t && %t running && %t pooled && \
// RUN:   %status 23 %t forgotten 2>&1 | FileCheck %s || exit 1; \
// RUN: done
#include <cstdlib>
#include <cstring>

struct Forgotten {
  int number = 0;
  static void operator delete(void *) {}
};

static void *volatile pool;

struct Pooled {
  int number = 0;
  static void operator delete(void *memory) { pool = memory; }
};

// Since it never returns, optimised code keeps no pointer to the object.
struct Last {
  char *owned = new char[5];
  ~Last() { exit(0); }
};

template <class T> [[gnu::noinline]] static void makeAndDelete() {
  // CHECK: :[[@LINE+1]]: error: {{.*}}Forgotten{{.*}} [leak]
  delete new T;
}

int main(int, char **arguments) {
  if (strcmp(arguments[1], "forgotten") == 0)
    makeAndDelete<Forgotten>();
  else if (strcmp(arguments[1], "pooled") == 0)
    makeAndDelete<Pooled>();
  else
    makeAndDelete<Last>();
}
