// A system macro starts its line again, so an inlined call can get the column of a coroutine from
// the same expansion. One of these names has the length for that. The call must stay a call.
// RUN: for name in T Ta Tas Task TaskO TaskOf TaskOfW TaskOfWo TaskOfWor TaskOfWork; do \
// RUN:   heapwarden g++ -std=c++20 -O2 -g -DTASK=$name %s -o %t && %t || exit 1; \
// RUN: done
// Nor do the options that the wrapper would add ask for the jump when they are the user's own.
// RUN: heapwarden g++ -std=c++20 -O2 -g -DTASK=TaskOf -fno-crossjumping -fno-tree-tail-merge \
// RUN:   %s -o %t && %t
#include <cerrno>
#include <coroutine>

struct TASK {
  struct promise_type {
    TASK get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

struct Work {
  void (*run)(Work *);
};

int isBusy = 0;
int wasBusy = 0;

static void perform(Work *work);

struct Awaiter : std::suspend_always {
  void await_suspend(std::coroutine_handle<>) { perform(work); }
  Work *work;
};

// clang-format off
#define STEP(name) \
  static void perform(Work *x) { isBusy = 1; errno=0;x->run(x); isBusy = 0; } \
  const int interrupted = EINTR; TASK name(Work *work) { co_await Awaiter{{}, work}; }
// clang-format on
STEP(step)

int main() {
  Work work{[](Work *) { wasBusy = isBusy; }};
  Work *volatile unknown = &work;
  const auto handle = step(unknown).handle;
  handle.resume();
  handle.destroy();
  return !wasBusy;
}
