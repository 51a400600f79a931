// Correct C++ that tries the hooks: templates, conversions, proxies, constant evaluation, loops.
// RUN: %behaves %t g++ -std=c++20 -O1 -Wall -Wextra -Wold-style-cast -Wcast-qual -Wconversion -Wshadow %s
// RUN: %behaves %t clang++ -std=c++20 -stdlib=libc++ -Wall -Wextra %s
// clang-format off
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <atomic>
#include <bitset>
struct Cfg { template <class T> T get() const { return T(2); } int n = 1; };
template <class T> struct Holder {
  Cfg cfg; Cfg *pc = &cfg; T *items; std::vector<T> vec{T(), T()}; using pointer = T *; pointer raw;
  Holder() : items(new T[3]()), raw(items) {}
  ~Holder() { delete[] items; }
  int a() { return pc->get<int>() + cfg.get<int>() + cfg.n; }
  int b() { auto c = pc; return c->get<int>(); }
  T c(std::size_t i) { vec[i] = items[i]; raw[i] = vec[i]; return *raw; }
  T &operator[](std::size_t i) { return items[i]; }
  decltype(auto) d() { return cfg.n; }
  struct Node { Node *next; Cfg cfg; int f() { return next ? next->cfg.get<int>() : 0; } };
};
struct Base { int x = 1; protected: int y = 2; static int s; };
int Base::s = 3;
struct VB { long z = 5; };
struct Empty {};
struct D : Empty, Base, virtual VB {
  union { int u; struct { int p; } w; }; mutable int m = 0; int &ref = x; unsigned bits : 3 = 1; int arr[2][2] = {};
  [[no_unique_address]] Empty e;
  D() : u(0) {}
  int sum() const { m++; return x + Base::y + int(z) + u + ref + bits + s + arr[1][1] + this->x + (*this).y; }
  auto lam() { return [this] { x++; return [*this] { return x + u; }(); }; }
  static constexpr int k = 4; enum { E = 1 };
  int byName() { auto pm = &D::u; return this->*pm + k + this->k + this->E + (this->*(&D::sum))(); }
};
struct MoveOnly { int v = 0; MoveOnly() = default; MoveOnly(MoveOnly &&) = default; MoveOnly &operator=(MoveOnly &&) = default; };
MoveOnly pass(MoveOnly &&m) { return static_cast<MoveOnly &&>(m); }
struct Chain { std::shared_ptr<D> d; std::shared_ptr<D> operator->() const { return d; } };
struct Conv { D *d; operator D *() const { return d; } operator int &() const { return d->x; } };
struct Fin { int v; void operator&() = delete; };
constexpr std::size_t len(const char *s) { return __builtin_strlen(s); }
constexpr bool same(const char *a, const char *b) { return __builtin_strcmp(a, b) == 0 && __builtin_memcmp(a, b, 1) == 0 && __builtin_strchr(a, 'b'); }
static_assert(len("abc") == 3 && same("ab", "ab"));
constexpr int total() { std::array<int, 3> a{1, 2, 3}; std::vector<int> v(4, 1); std::span<int> s(a); int t = 0; for (std::size_t i = 0; i < 3; i++) t += a[i] + v[i] + s[i]; for (int &x : v) t += x; std::string_view w = "xy"; std::copy(a.begin(), a.end(), v.begin()); return t + w[0]; }
static_assert(total() == 19 + 'x');
template <class It> auto sum(It a, It b) { auto t = *a; while (++a != b) t += *a; return t; }
template <class M> int keyed(M &m) { m["a"] = 1; return m["a"] + 1; }
template <class M, class C> int named(M &m, C *name) { return m[name]; }
template <class F> int callp(F f) { return (*f)(); }
template <class... P> int all(P *...p) { return (p[0] + ...) + (... + *p); }
template <class T> void flip(std::vector<T> &v) { v[0] = !v[1]; }
template <class T> int lenOf(T s) { return int(strlen(s)) + int(std::strlen(s)); }
int seven() { return 7; }
int grow(std::vector<int> &v) { v.resize(v.size() * 40); return 3; }
int main(int argc, char **) {
  Holder<int> h; Holder<bool> hb; h[1] = 2; Holder<int>::Node n{nullptr, {}};
  static_assert(std::is_same_v<decltype(h.d()), int>);
  std::printf("%d %d %d %d %d\n", h.a(), h.b(), h.c(1), hb.c(1), n.f());
  int *endp = &h[3]; (void)endp;
  auto d = std::make_shared<D>(); Chain c{d}; Conv cv{d.get()};
  c->x = 4; d->w.p = 1; (*cv).u++; int viaConv = cv; d->z += d->bits; d->arr[1][argc] = d->ref; d->e = Empty{};
  std::printf("%d %d %d %d\n", d->sum(), d->lam()(), d->byName(), viaConv);
  MoveOnly *mo = new MoveOnly[2]; mo[0] = pass(std::move(mo[1])); MoveOnly mm(std::move(*mo)); delete[] mo;
  Fin *f = new Fin[2]{{1}, {2}}; f[0] = f[1]; Fin &fr = f[0]; fr.v++; delete[] f;
  std::vector<int> v(4); std::list<int> l{1, 2}; std::map<std::string, int> m; std::vector<bool> vb(3); std::bitset<9> bs; bs[1] = vb[1];
  std::printf("%d %d %d %d %d %d\n", sum(v.data(), v.data() + 4), sum(l.begin(), l.end()), keyed(m), callp(&seven), callp(std::optional(&seven)), all(v.data(), &argc));
  named(m, "b"); flip(vb); flip(v); int *ve = &v[0] + v.size(); ve[-1] = 1; v[std::size_t(grow(v))] = 1;
  for (auto &[k, val] : m) val += k[0];
  std::string s(40, 'x'); char nul = s[s.size()]; std::unique_ptr<int[]> up(new int[2]{}); up[1] = nul; (argc ? up[0] : v[0]) = 3; (argc ? up[0] : v[0])++;
  auto *at = new std::atomic<int>[2]{}; at[1]++; at[0] = at[1].load(); delete[] at;
  const int &kr = D::k; static const int five = 5; const int &fr5 = five; auto nocap = [] { return five; }; auto bycopy = [=] { return fr5 + kr; };
  wchar_t *w = new wchar_t[8]; std::wcscpy(w, L"ab"); std::wcscat(w, L"cd"); std::swprintf(w + 4, 4, L"%d", 1); const wchar_t *cw = w;
  char *text = strdup("a,b"); const char *ct = text; static_assert(std::is_same_v<decltype(std::strchr(ct, 'a')), const char *>);
  char *q = std::strchr(text, ','); const char *cq = (std::strstr)(ct, "b"); void *mq = std::memchr(text, 'b', 3);
  std::printf("%d %d %zu %d %d %.*s %s %d %d\n", nocap(), bycopy(), std::wcslen(w), std::wcschr(cw, L'b') == std::wcschr(w, L'b'), lenOf(ct), argc, q, cq, mq == cq, mm.v);
  std::function<void(void *)> release = std::free; release(text); delete[] w;
  int i = 0; do v[0]++; while (++i < 2); if (argc) for (int j = 0; j < 2; j++) v[1]++; else v[1]--;
  while (i--) if (argc) v[2] = int{1}; else { v[3] = 1; }
  for (int j = 0; j < 2; j++) { struct L { int *p; int f() { return p[0]; } }; v[1] += L{v.data()}.f(); }
  switch (argc) { case 1: do { v[1]++; [[fallthrough]]; case 2: v[2]++; } while (++i < 3); }
#pragma GCC unroll 2
  for (std::size_t j = 0; j < 4; j++) v[j]++;
  return (std::free)(nullptr), 0;
}
