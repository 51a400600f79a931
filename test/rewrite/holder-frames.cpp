// RUN: heapwarden rewrite %s -- -O2 | FileCheck %s
// RUN: heapwarden --strict g++ -O2 -Wall -Werror %s -o %t && %status 23 %t
// RUN: heapwarden --strict clang++ -O2 -Wall -Werror %s -o %t && %status 23 %t
// clang-format off
#include <cstdio>
#include <cstdlib>

[[maybe_unused]] static void leak(int n) { char *text = (char *)calloc(n, 1); puts(text); puts(text); }
// CHECK: {{\[\[}}maybe_unused]] __attribute__((__noinline__)) static void leak

template <class T> struct Pool {
  Pool() { T *item; item = new T; delete item; }
  // CHECK: __attribute__((__noinline__)) Pool()
  ~Pool();
};
template <class T> Pool<T>::~Pool() { T *item = new T; delete item; }
// CHECK: template <class T> __attribute__((__noinline__)) Pool<T>::~Pool()

int *handsOn() { int *p = new int; return p; }
// CHECK: {{^}}int *handsOn()
inline void wantsInlining() { int *p = new int; delete p; }
// CHECK: {{^}}inline void wantsInlining()

int main(int argc, char **) {
  Pool<int> pool;
  leak(argc);
  exit(0);
}
