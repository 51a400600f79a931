// Leaks whose stacks, lines and type names differ with the compiler and its options.
#include "many-leaks.h"

#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <thread>

void *volatile sink;
#define KEEP(p) (sink = (p), sink = nullptr)
Widget::Widget() {}
namespace {
struct Hidden {
  char *p = new char[3];
  std::string s;
  Hidden() : s(40, 'x') {}
  ~Hidden() { KEEP(new long); }
};
template <class T, int N = 3> struct Box {
  T v[N];
};
template <class T> T *clone(const T &t) { return new T(t); }
} // namespace
static void *xmalloc(size_t n) {
  void *p = malloc(n);
  if (!p)
    abort();
  return p;
}
static char *xstrdup(const char *s) { return strcpy((char *)xmalloc(strlen(s) + 1), s); }
__attribute__((noinline)) void *viaTail(int n) { return xmalloc(n); }
__attribute__((noinline)) char *real() { return realpath("/", nullptr); }
static int *global = (KEEP(new int(4)), nullptr);
static Hidden hid;
struct Tree {
  Tree *l, *r;
};
Tree *grow(int d) {
  if (!d)
    return nullptr;
  Tree *t = new Tree;
  t->l = grow(d - 1);
  t->r = grow(d - 1);
  return t;
}
struct Base {
  virtual void go() = 0;
  virtual ~Base() {}
};
struct Other {
  virtual ~Other() {}
};
struct Impl : Other, Base {
  void go() override { KEEP(new short[4]); }
};
int early(int n) {
  std::unique_ptr<char> p(new char[64]);
  KEEP(p.get());
  if (n > 5)
    return 1;
  return puts("x");
}
int main(int argc, char **) {
  KEEP(new Widget);
  KEEP(new Hidden);
  struct Local {
    int x;
  };
  KEEP(new Local);
  KEEP(clone(Box<unsigned long>{}));
  KEEP(clone(Box<long long, 2>{}));
  KEEP(xstrdup("a"));
  KEEP(xstrdup("a"));
  KEEP(viaTail(argc));
  KEEP(real());
  auto lam = [argc](int k) { KEEP(new double[k + argc]); };
  lam(1);
  KEEP(new auto(lam));
  std::function<void()> f = [] {
    KEEP(std::make_unique<float>( //
             1.0f)
             .release());
  };
  f();
  KEEP(grow(40 > argc ? 6 : 1));
  auto *m = new std::map<std::string, std::vector<int>>;
  (*m)["a long key that is not inline"].push_back(1);
  KEEP(m);
  Base *volatile b = new Impl;
  b->go();
  delete b;
  std::thread([] { KEEP(new unsigned short); }).join();
  early(argc);
  try {
    throw 1;
  } catch (int) {
    KEEP(calloc(1, //
                5));
  }
}
