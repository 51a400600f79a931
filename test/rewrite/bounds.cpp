// RUN: heapwarden rewrite --bounds %s -- -O2 -ffile-prefix-map=%S/= | FileCheck %s
// clang-format off
#include <vector>

struct Pair {
  int first, second;
  int get() { return second; }
  // CHECK: return ::__heapwarden_at(this, nullptr, 0x400000400, "bounds.cpp:[[@LINE-1]]")->second;
};
void release();

void forms(int *p, Pair *pair, std::vector<int> &v, int i) {
  p[i] = 0;
  // CHECK: (*::__heapwarden_at(__builtin_addressof(p[i]), p, 0x403, "{{.*}}")) = 0;
  i = *(p + 1);
  // CHECK: i = * ::__heapwarden_at((p + 1), p, 0x402, "{{.*}}");
  pair->second++;
  // CHECK: ::__heapwarden_at(pair, nullptr, 0x400000401, "{{.*}}")->second++;
  i = v[1];
  // CHECK: i = (*::__heapwarden_at(__builtin_addressof(v[1]), (v).data(), 0x402, "{{.*}}"));
  p = &p[i], p = &v[2], p = &pair->second;
  // CHECK: p = &p[i], p = &v[2], p = &pair->second;
  int local[2] = {};
  local[i] = sizeof *p;
  // CHECK: local[i] = sizeof *p;
}

void loops(int *p, int n) {
  for (int i = 0; i < n; ++i) p[i] = 0;
  // CHECK: { struct __heapwarden_window __heapwarden_w0 = {0, 0}; for ({{.*}}, p, 0x407, "{{.*}}", &__heapwarden_w0)) = 0; }
  while (p[n]) release();
  // CHECK: { struct __heapwarden_watch __heapwarden_w1 = {{.*}}; while ({{.*}}, p, 0x402, "{{.*}}", &__heapwarden_w1))) release(); }

}
