// RUN: heapwarden rewrite --bounds %s -- -O2 | FileCheck %s
// clang-format off
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Entry {
  char name[8];
  int value;
  char tail[1];
};
int *next();

void pointers(int *p, Entry *entries, int i) {
  p[i] = 0;
  // CHECK: p[::__heapwarden_in_block(static_cast<long>(i), (p), sizeof *(p), 1)] = 0;
  i = *(p + i);
  // CHECK: i = *(p + ::__heapwarden_in_block(static_cast<long>(i), (p), sizeof *(p), 0));
  entries[i].value++;
  // CHECK: entries[::__heapwarden_in_block({{.*}}, 3)].value++;
  int &bound = p[i];
  // CHECK: int &bound = p[::__heapwarden_in_block({{.*}}, 4)];
  p = &p[i], p = &entries[i].value, p = (int *)entries[i].name;
  // CHECK: p = &p[i], p = &entries[i].value, p = (int *)entries[i].name;
  int local[2] = {};
  local[i] = sizeof p[i] + p[0] + p[-1] + next()[i];
  // CHECK: local[i] = sizeof p[i] + p[0] + p[-1] + next()[i];
}

void members(Entry *entry, int i) {
  entry->name[i] = entry->name[7];
  // CHECK: entry->name[::__heapwarden_in_array({{.*}}(i), (entry->name), sizeof *(entry->name), sizeof (entry->name), 1)] = entry->name[7];
  entry->tail[i] = 0;
  // CHECK: entry->tail[::__heapwarden_in_block(
}

void containers(std::vector<int> &v, std::string &s, std::unique_ptr<int[]> &u, std::map<int, int> &m, int i) {
  v[i] = s[0];
  // CHECK: v[::__heapwarden_in_container((i), (v), 1, 0)] = s[::__heapwarden_in_container((0), (s), 8, 0)];
  u[i] = m[i];
  // CHECK: u[::__heapwarden_in_block({{.*}}(i), (u).get(), sizeof *(u).get(), 1)] = m[i];
}

template <class T, class Key> void unknown(T &t, int i, Key key) {
  t[i] = t[0] + t[key];
  // CHECK: t[::__heapwarden_in_unknown((i), (t), 1, 0)] = t[0] + t[key];
}

__attribute__((no_sanitize("address"))) int optsOut(int *p, int i) { return p[i]; }
// CHECK: { return p[i]; }
