// A transfer between coroutines is a jump wherever it is one in the plain build.
// RUN: ulimit -S -s 1024
// RUN: for flags in -O2 "-O3 -g -fPIC -fno-plt" -Os -Oz "-O2 -fsanitize=address -DLARGE=1" \
// RUN:     "-O2 -fstack-protector-all -fcf-protection -fno-omit-frame-pointer"; do \
// RUN:   heapwarden --strict g++ -std=c++20 $flags %s -o %t && %t || exit 1; \
// RUN:   %status 23 %t fault 2>&1 | FileCheck %s || exit 1; \
// RUN: done
// Locals are still checked, and stacks are still whole.
// CHECK: use-after-scope
// CHECK: main

// Where the plain build overflows, that is not hidden.
// RUN: for flags in -O1 "-O2 -fno-optimize-sibling-calls"; do \
// RUN:   heapwarden --strict g++ -std=c++20 $flags %s -o %t && \
// RUN:   not heapwarden run -- %t 2>&1 | grep 'stack overflowed' || exit 1; \
// RUN: done
#include "../runtime/Inputs/require.h"
#include <coroutine>

#ifndef LARGE
#define LARGE 500
#endif

using Handle = std::coroutine_handle<>;

struct Task {
  struct promise_type {
    struct Continue : std::suspend_always {
      Handle await_suspend(Handle) noexcept { return next; }
      Handle next;
    };
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    Continue final_suspend() noexcept { return {{}, next}; }
    void return_void() {}
    void unhandled_exception() {}
    Handle next = std::noop_coroutine();
  };
  ~Task() { handle.destroy(); }
  bool await_ready() { return false; }
  Handle await_suspend(Handle waiting) {
    handle.promise().next = waiting;
    return handle;
  }
  void await_resume() {}
  std::coroutine_handle<promise_type> handle;
};

static long rounds;
static const int *volatile lent;
static void *volatile lendersFrame;

static Task count() {
  ++rounds;
  // A system macro in an ordinary statement does not cost the file its jumps.
  co_return static_cast<void>(EXIT_SUCCESS);
}

/// Its shadow takes a loop to clear.
struct WithLargeLocal : std::suspend_never {
  [[gnu::always_inline]] void await_resume() {
    int large[LARGE];
    lent = large;
  }
};

template <class Body> static Task repeat(Body body) {
  for (int round = 0; round < 300000; ++round)
    co_await body();
}

static Task readLent() {
  REQUIRE(__builtin_frame_address(0) < lendersFrame && *lent == 42);
  ++rounds;
  co_return;
}

/// Once inlined, its call looks like a transfer, and only the return follows.
struct Lend : std::suspend_always {
  [[gnu::always_inline]] void await_suspend(Handle) {
    const int local = 42;
    lent = &local;
    lendersFrame = __builtin_frame_address(0);
    other.resume();
  }
  Handle other;
};

static Task lendTo(Handle other) {
  co_await count();
  co_await Lend{{}, other};
}

static Task fault() {
  co_await count();
  co_await WithLargeLocal{};
  rounds = *lent;
}

int main(int argumentCount, char **) {
  if (argumentCount > 1) {
    fault().handle.resume();
    return 0;
  }
  repeat(count).handle.resume();
  repeat([]() -> Task {
    co_await WithLargeLocal{};
    co_await count();
  }).handle.resume();
  lendTo(readLent().handle).handle.resume();
  REQUIRE(rounds == 600002);
}
