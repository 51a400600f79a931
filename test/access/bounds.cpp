// RUN: heapwarden --strict --bounds g++ -std=c++20 -w -O2 %s -o %t.gcc
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run -- %t.gcc 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds clang++ -std=c++20 -stdlib=libc++ -w %s -o %t.clang
// RUN: env HEAPWARDEN_OPTIONS=guard_pages=0 %status 23 heapwarden run -- %t.clang 2>&1 | FileCheck %s
#include <memory>
#include <span>
#include <string>
#include <vector>

volatile long sink;
volatile int ten = 10;

struct Task {
  void finish() {
    delete this;
    status = 1;
    // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 4 bytes{{.*}}[use-after-free]
  }
  int status = 0;
};

template <class T> struct Array {
  ~Array() { delete[] items; }
  T &operator[](int i) { return items[i]; }
  void set(int i) { cells[i] = T(); }
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 2 bytes{{.*}}[overrun]
  T *items = new T[10];
  std::vector<T> cells = std::vector<T>(10);
};

template <class Iterator> void clear(Iterator first, Iterator last) {
  for (; first <= last; ++first)
    *first = 0;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 8 bytes{{.*}}[overrun]
}

static void containers() {
  std::vector<int> numbers(10), viewed(10);
  sink = numbers[ten * 30];
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 4 bytes{{.*}}[overrun]
  std::span<int>{viewed}[ten] = 1;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 4 bytes{{.*}}[overrun]
  std::string text(40, 'x');
  sink = text[ten * 10];
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 1 byte{{.*}}[overrun]
  auto owned = std::make_unique<long[]>(10);
  owned[ten - 11] += 1;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 8 bytes{{.*}}[underrun]
}

static void references() {
  std::vector<std::pair<int, int>> pairs(1);
  auto &first = pairs[0];
  pairs.resize(100);
  sink = first.second;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 4 bytes{{.*}}[use-after-free]
  const auto stale = pairs.begin();
  pairs.resize(1000);
  sink = stale->first;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 4 bytes{{.*}}[use-after-free]
}

int main() {
  containers();
  references();
  (new Task)->finish();
  Array<short> array;
  sink = &array[ten] - &array[0];
  array[ten] = 1;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 2 bytes to element 10{{.*}}[overrun]
  array.set(ten);
  std::vector<double> values(10);
  clear(values.data(), values.data() + ten);
  // CHECK: 10 findings
}
