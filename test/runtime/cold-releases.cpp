// Each call of a release function has stacks of its own, so a cut at a hot one spares the others.
// RUN: for mode in '' --light; do \
// RUN:   heapwarden $mode g++ -g -O1 -w %s -o %t && %status 23 %t 2>&1 | FileCheck %s || exit 1; \
// RUN: done
#include <cstdlib>
#include <new>

static void *volatile block;
static unsigned state = 1;

template <int Depth> [[gnu::noinline]] static void hot() {
  if constexpr (Depth == 0) {
    ::operator delete(block);
  } else if ((state = state * 1103515245 + 12345) >> 16 & 1) {
    hot<Depth - 1>();
    asm("# one call");
  } else {
    hot<Depth - 1>();
    asm("# and another");
  }
}

template <int Depth> [[gnu::noinline]] static void cold() {
  if constexpr (Depth == 0)
    ::operator delete(block);
  else
    cold<Depth - 1>();
}

int main() {
  for (int round = 0; round < 600000; ++round) {
    block = ::operator new(24);
    hot<9>();
  }
  block = std::malloc(3);
  // CHECK: [mismatched-dealloc]
  // CHECK: called from void cold<1>{{.*}}, 10 times
  // CHECK-NEXT: called from main {{.*}}cold-releases.cpp:[[#@LINE+1]]
  cold<10>();
}
