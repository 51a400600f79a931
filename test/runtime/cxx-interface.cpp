// Every operator form, with and without the C++ library linked statically.
// RUN: g++ -w -std=c++17 %s -o %t.plain && %t.plain
// RUN: heapwarden g++ -w -std=c++17 %s -o %t && %t
// RUN: heapwarden g++ -w -std=c++17 -static %s -o %t.static && %t.static
// RUN: heapwarden g++ -w -std=c++17 -static-libstdc++ %s -o %t.own && %t.own
// RUN: heapwarden clang++ -w -std=c++17 -stdlib=libc++ %s -o %t.libcxx && %t.libcxx
#include "Inputs/require.h"
#include <new>
#include <stdint.h>

static volatile size_t tooMuch = size_t{1} << 60;
static int handlerCalls;

template <class Error, class Action> static bool throws(Action action) {
  try {
    action();
  } catch (const Error &) {
    return true;
  }
  return false;
}

static void everyForm() {
  const std::align_val_t wide{256};
  operator delete(operator new(0));
  operator delete(operator new(5), 5);
  operator delete(operator new(5, std::nothrow), std::nothrow);
  operator delete[](operator new[](0));
  operator delete[](operator new[](5), 5);
  operator delete[](operator new[](5, std::nothrow), std::nothrow);
  void *aligned = operator new(5, wide);
  REQUIRE(reinterpret_cast<uintptr_t>(aligned) % 256 == 0);
  operator delete(aligned, wide);
  operator delete(operator new(5, wide), 5, wide);
  operator delete(operator new(5, wide, std::nothrow), wide, std::nothrow);
  operator delete[](operator new[](5, wide), wide);
  operator delete[](operator new[](5, wide), 5, wide);
  operator delete[](operator new[](5, wide, std::nothrow), wide, std::nothrow);
}

static void giveUpAtThirdCall() {
  if (++handlerCalls % 3 == 0)
    std::set_new_handler(nullptr);
}

static void handlerLoop() {
  std::set_new_handler(giveUpAtThirdCall);
  REQUIRE(throws<std::bad_alloc>([] { return operator new[](tooMuch); }) && handlerCalls == 3);
  std::set_new_handler(giveUpAtThirdCall);
  REQUIRE(!operator new(tooMuch, std::align_val_t{64}, std::nothrow) && handlerCalls == 6);
  struct Exhausted : std::bad_alloc {};
  std::set_new_handler([] { throw Exhausted(); });
  REQUIRE(throws<Exhausted>([] { return operator new(tooMuch); }));
  REQUIRE(!operator new[](tooMuch, std::nothrow));
}

struct Refusing {
  Refusing() { throw 1; }
  ~Refusing() {}
};

int main() {
  everyForm();
  handlerLoop();
  REQUIRE(throws<int>([] { return new Refusing; }) && throws<int>([] { return new Refusing[3]; }));
}
