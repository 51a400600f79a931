// Correct C++ that tries the hooks: placements, constraints, deduction, namesakes, incomplete types.
// RUN: %behaves %t g++ -std=c++2b -w %s
// RUN: %behaves %t clang++ -std=c++2b -O1 -w %s
// clang-format off
#include <new>
#include <memory>
#include <cstdlib>
#include <cstring>
#include <cstdio>
#include <unistd.h>
#include <concepts>
#include <compare>
#include <vector>
#include <string>
struct Arena { char buf[256]; std::size_t n = 0; };
void *operator new(std::size_t s, Arena &a) { a.n += s; return a.buf + a.n - s; }
void *operator new[](std::size_t s, Arena &a, int) { a.n += s; return a.buf + a.n - s; }
template <class T> concept Newable = requires(T *p) { new T; delete p; { new T[1] } -> std::same_as<T *>; };
template <class T> requires(Newable<T>) T *mk() requires(sizeof(T) > 1) { return new T; }
template <class T> requires requires { new T; } void rq(T *p) { delete p; }
template <int A, int B> struct P { static int *get() { return new int(A < B); } };
struct S { S() = default; S(const S &) = delete; void *operator new(std::size_t, int) = delete; ssize_t read(int, void *, size_t) { return 0; } void t(char *b) { read(0, b, 4); }
  int free; S(int f) : free(f) {} static void *malloc(int) { return nullptr; } };
template <class T> struct TS : T { void f(char *b) { this->read(0, b, 1); T::malloc(1); } };
struct write { write(int, int) {} };
namespace n { inline int strlen(int) { return 0; } int f() { return strlen(3); } }
struct Sh { friend void free(Sh) {} };
template <class T> void drop(T t) { free(t); }
template <class T> T *alloc(std::size_t n) { return static_cast<T *>(std::malloc(n * sizeof(T))); }
template <class T> struct Inc; 
template <class T> struct Boom { static_assert(sizeof(T) == 0); };
struct Opaque; Opaque *op() { return nullptr; }
extern "C" { static void *cm() { return malloc(1); } }
auto *g = (int *)calloc(1, strlen("abc")); static char *gs = strdup(getenv("HOME") ? "a" : "b");
struct Agg { int a; int *p = new int(a); char *s = strdup("x"); };
void fn(int *p = new int[strlen(gs)]) try { delete[] p; } catch (...) { delete[] p; }
template <class T> constexpr bool ok = noexcept(new (std::nothrow) T);
template <class T, auto N> struct Arr { T v[N]; }; template <class T> Arr(T) -> Arr<T, 1>;
template <class T> auto ctad(T t) { return new Arr{t}; }
template <class T> auto ptrs() { return new const T *const[2]{}; }
template <class T> auto cq() { return new const T(); }
template <class T> auto par() { return new (T)(); }
template <class T> auto dt(T t) { return new decltype(t)(t); }
template <class T> auto un() { return new typename T::value_type(); }
int main(int argc, char **) {
  Arena a; int *i = new (a) int(1); int *j = new (a, 1) int[2]; alignas(8) char buf[16]; new (buf) long(1); ::new (static_cast<void *>(buf)) int; std::construct_at(i, *j = 2);
  rq(mk<long>()); delete P<1, 2>::get(), delete P<2, 1>::get(); argc ? delete new int : delete[] new int[1];
  S s(1); s.t(buf); TS<S>().f(buf); struct write w(1, 2); drop(Sh{}); drop(cm());
  std::free(alloc<double>(2)); std::free(alloc<Boom<int> *>(1)); delete op(); std::free((Boom<char> *)std::malloc(1)); std::free(alloc<int[3]>(1));
  Agg ag{1}; delete ag.p; free(ag.s); fn(); delete ctad(1); delete[] ptrs<int>(); delete cq<int>(); delete[] cq<int[2]>(); delete par<int>(); delete dt(1); delete un<std::vector<int>>();
  int n = argc + 1; auto vla = (int (*)[n])malloc(sizeof(int[2][n])); vla[1][0] = 1; free(vla);
  delete new std::vector<std::vector<int>>; delete new std::vector<std::vector<int>>{{1}}; delete[] new (std::nothrow) std::string[2]{"a"};
  if (auto p = new int; p) delete p; for (int *p = new int; p; delete p, p = nullptr) {}

  bool b = new (a) int != nullptr and new (a) int; return !b;
}
