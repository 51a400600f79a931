// C++98 keeps local and unnamed types out of templates.
// RUN: %behaves %t g++ -std=c++98 -pedantic-errors -Wall -Wextra %s
// RUN: %behaves %t clang++ -std=c++98 -O2 %s
// clang-format off
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>
#include <map>
#include <algorithm>
typedef struct { int v; } Named;
struct H { int *p; operator int *() { return p; } };
H mk() { H h = {new int}; return h; }
template <class T> struct Box { T *v; Box() : v(new T[3]) { v[0] = T(); } ~Box() { delete[] v; }
  void f() { struct L { T x; }; L *l = new L(); l->x = v[0]; delete l; } };
int main() {
  struct Local { int v; Local *next; ~Local() { delete next; } };
  enum Color { R, G };
  Local *l = new Local(); l->next = new Local(); l->next->v = 3;
  Local *ls = new Local[2](); ls[1].v = 1; Local &r = ls[1]; r.v++;
  Color *c = new Color(G); *c = R;
  Local **pp = new Local *[2]; pp[0] = l; pp[0]->v = 2;
  Local *m = (Local *)std::malloc(sizeof(Local)); std::memset((void*)m, 0, sizeof *m); std::free(m);
  Named *n = new Named; n->v = 1; delete n;
  delete mk();
  Box<int> b; b.f();
  std::auto_ptr<std::string> s(new std::string("abc")); (*s)[1] = 'x'; s->append("d");
  std::vector<std::vector<int> > vv(2, std::vector<int>(3)); vv[1][2] = 4; std::fill(vv[0].begin(), vv[0].end(), 1);
  std::map<int, Named> mp; mp[1].v = 2; mp.begin()->second.v++;
  char *t = new char[9]; std::strcpy(t, s->c_str()); std::sprintf(t, "%d", 4); std::printf("%s %d\n", std::strchr(t, '4'), vv[1][2]);
  delete l; delete[] ls; delete c; delete[] pp; delete[] t; 
}
