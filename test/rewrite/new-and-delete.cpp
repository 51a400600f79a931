// RUN: heapwarden rewrite %s -- -std=c++20 -ffile-prefix-map=%S/= | FileCheck %s
// clang-format off
#include <memory>
#include <new>

struct Widget {};
struct Arena {};
void *operator new(std::size_t, Arena &);
typedef Widget Row[3];
#define DROP(p) delete p

void forms(Widget *p, Arena &arena, char *buffer) {
  p = new Widget;
  // CHECK: p = ::__heapwarden_new(new Widget, "new-and-delete.cpp:[[@LINE-1]]", 0x800c);
  p = ::new (std::nothrow) Widget[2]{};
  // CHECK: p = ::__heapwarden_new(::new (std::nothrow) Widget[2]{}, "{{.*}}", 0x800d);
  p = new Row;
  // CHECK: p = ::__heapwarden_new(new Row, "{{.*}}", 0x800d);
  p = new (arena) Widget;
  // CHECK: p = ::__heapwarden_new(new (arena) Widget, "{{.*}}", 0x800c);
  p = new (buffer) Widget;
  // CHECK: p = ::__heapwarden_place(new (buffer) Widget, "{{.*}}", 0xe);
  p = new (buffer) Widget[2];
  // CHECK: p = ::__heapwarden_new(new (buffer) Widget[2], "{{.*}}", 0x800e);
  std::construct_at(p);
  // CHECK: ::__heapwarden_place(std::construct_at(p), "{{.*}}", 0xe);
  DROP(p);
  // CHECK: delete ::__heapwarden_delete(p, "new-and-delete.cpp:[[@LINE-1]]", 0x10);
  ::delete p;
  // CHECK: ::delete ::__heapwarden_delete(p, "{{.*}}", 0x2010);
  delete[]new Widget[1];
  // CHECK: delete[] ::__heapwarden_delete(::__heapwarden_new(new Widget[1], "{{.*}}", 0x800d), "{{.*}}", 0x11);
}

template <class T> auto make() { return new T(); }
// CHECK: return ::__heapwarden_new(new T(), "{{.*}}", 0xc + (sizeof(::__heapwarden_rank< T >(0)) > 1));

template <class T> auto unevaluated(T *p) noexcept(noexcept(delete p)) -> decltype(new T);
// CHECK: noexcept(noexcept(delete p)) -> decltype(new T);
template <class T> concept Deletable = requires(T *p) { delete p; };
// CHECK: requires(T *p) { delete p; };
template <class T> void constrained(T *p) requires(sizeof(T) > 1) { delete p; }
// CHECK: { delete ::__heapwarden_delete(p,
using Deleter = decltype([](int *p) { delete p; });
// CHECK: decltype([](int *p) { delete ::__heapwarden_delete(p,
