// RUN: heapwarden --strict --bounds g++ -std=c++20 -w -O2 %s -o %t.gcc
// RUN: %status 23 heapwarden run -- %t.gcc 2>&1 | FileCheck %s
// RUN: heapwarden --strict --bounds clang++ -std=c++20 -stdlib=libc++ -w %s -o %t.clang
// RUN: %status 23 heapwarden run -- %t.clang 2>&1 | FileCheck %s
#include <memory>
#include <span>
#include <string>
#include <vector>

volatile long sink;
volatile int ten = 10;

template <class T> std::vector<T> withSpareRoom() {
  std::vector<T> items(10);
  items.reserve(20);
  return items;
}

template <class T> struct Array {
  ~Array() { delete[] items; }
  T &operator[](long i) { return items[i]; }
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: {{.*}}[overrun]
  void set(int i) { cells[i] = T(); }
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 2 bytes {{.*}}index 10 {{.*}}10 elements{{.*}}[overrun]
  T *items = new T[10];
  std::vector<T> cells = withSpareRoom<T>();
};

template <class Range> void clear(Range &range, long i) { range[i] = 0; }
// CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 8 bytes {{.*}}index 10 {{.*}}[overrun]
// CHECK-DAG: bounds.cpp:[[@LINE-2]]: error: write of 1 byte{{.*}}[overrun]

// It counts from 1, and is no vector although it derives from one.
struct FromOne : std::vector<int> {
  using vector::vector;
  int &operator[](long i) { return at(i - 1); }
};

static void faults() {
  auto numbers = withSpareRoom<int>();
  std::vector<int> viewed(10);
  sink = numbers[ten];
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 4 bytes {{.*}}index 10 {{.*}}[overrun]
  const std::span<int> view(viewed.data(), 5);
  view[ten - 5] = 1;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 4 bytes {{.*}}index 5 {{.*}}[overrun]
  std::string text = "short";
  sink = text[ten - 4];
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: read of 1 byte {{.*}}index 6 {{.*}}[overrun]
  auto owned = std::make_unique<long[]>(10);
  owned[-100 * ten] += 1;
  // CHECK-DAG: bounds.cpp:[[@LINE-1]]: error: write of 8 bytes{{.*}}[underrun]
  Array<short> array;
  array[ten * 1000] = 1;
  array.set(ten);
  auto values = withSpareRoom<double>();
  clear(values, ten);
  char *bytes = new char[10];
  clear(bytes, ten * 1000);
  delete[] bytes;
}

static int grow(std::vector<int> &numbers) {
  numbers.resize(100);
  return 99;
}

static void correct() {
  std::vector<int> numbers(10), empty;
  empty.reserve(1);
  sink = &numbers[ten] - &numbers[0] + (&empty[0] != nullptr);
  numbers[grow(numbers)] = 1;
  std::string text = "short";
  sink = text[ten - 5];
  Array<short> array;
  sink = &array[ten] - &array[0];
  FromOne fromOne(10);
  clear(fromOne, ten);
  std::vector<bool> bits(11);
  clear(bits, ten);
}

int main() {
  correct();
  faults();
  // CHECK: 8 findings
}
