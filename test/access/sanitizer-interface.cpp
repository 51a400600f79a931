// AddressSanitizer's interface, for a program that asks for -fsanitize=address.
// RUN: heapwarden g++ -w -g -fsanitize=address -D_GLIBCXX_SANITIZE_VECTOR %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden clang++ -w -g -O1 -stdlib=libc++ -fsanitize=address %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: %status 23 env ASAN_OPTIONS=detect_container_overflow=0 heapwarden run -- %t 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: 2 findings (2 use{{s?}}-after-poison
#include "../runtime/Inputs/require.h"
#include <deque>
#include <random>
#include <sanitizer/asan_interface.h>
#include <vector>

static volatile int sink;

// Poisoning never shuts a byte outside its range, and unpoisoning opens every byte inside.
static void rangesOfEveryShape() {
  constexpr int size = 61;
  char *pool = new char[size];
  bool mustBeOpen[size];
  std::fill_n(mustBeOpen, size, true);
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    const int begin = random() % size, end = begin + random() % (size - begin + 1);
    const bool opens = random() % 2;
    (opens ? __asan_unpoison_memory_region : __asan_poison_memory_region)(pool + begin,
                                                                          end - begin);
    std::fill(mustBeOpen + begin, mustBeOpen + end, opens);
    for (int at = 0; at < size; ++at) {
      const bool isShut = __asan_address_is_poisoned(pool + at);
      REQUIRE(!(isShut && mustBeOpen[at]));
      REQUIRE(isShut || opens || at < begin || at >= end / 8 * 8);
    }
    REQUIRE(__asan_address_is_poisoned(pool + size));
  }
  delete[] pool;
}

static void containersAtWork() {
  std::mt19937 random(2);
  std::deque<char> queue;
  std::vector<char> list;
  for (int round = 0; round < 200000; ++round) {
    const unsigned choice = random() % 9;
    if (choice < 5 || queue.empty()) {
      choice % 2 ? queue.push_back(1) : queue.push_front(1);
      list.push_back(1);
    } else {
      choice % 2 ? queue.pop_back() : queue.pop_front();
      list.pop_back();
    }
    if (!queue.empty())
      sink = queue.front() + queue.back() + list.back();
  }
}

__attribute__((no_sanitize("address"), noinline)) static int unchecked(int *pointer) {
  return *pointer;
}

int main() {
  rangesOfEveryShape();
  containersAtWork();

  int *pool = new int[32]();
  ASAN_POISON_MEMORY_REGION(pool + 8, 64);
  REQUIRE(__asan_region_is_poisoned(pool, 128) == pool + 8);
  sink = unchecked(pool + 9);
  // CHECK-DAG: interface.cpp:[[#@LINE+1]]: error: read{{.*}}[use-after-poison]
  sink = pool[10];
  ASAN_UNPOISON_MEMORY_REGION(pool + 8, 64);
  sink = pool[10];
  delete[] pool;

  alignas(8) static char arena[64];
  ASAN_POISON_MEMORY_REGION(arena, sizeof arena);
  // CHECK-DAG: interface.cpp:[[#@LINE+1]]: error: write{{.*}}arena'{{.*}}[use-after-poison]
  static_cast<volatile char *>(arena)[sink + 3] = 1;

  std::vector<long> numbers(2);
  numbers.reserve(10);
  // CHECK-DAG: interface.cpp:[[#@LINE+1]]: error: read{{.*}}[overrun]
  sink = numbers.data()[2];
  // CHECK: 3 findings
}
