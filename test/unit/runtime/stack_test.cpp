// Predicted stacks against libgcc's unwinder, along random chains of every kind of frame.
#include "runtime/stack/predictor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <alloca.h>
#include <csignal>
#include <random>
#include <sys/auxv.h>
#include <thread>
#include <unwind.h>
#include <vector>

using namespace heapwarden;

namespace {

struct Walker {
  std::mt19937 random;
  Predictor predictor{};
  int depthLeft = 0;
  int compared = 0;
};
thread_local Walker *walker;

/// In the runtime's convention: one past an instruction that a signal interrupted.
std::vector<Address> framesByLibgcc() {
  std::vector<Address> frames;
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *list) {
        int interrupted = 0;
        if (const Address pc = _Unwind_GetIPInfo(context, &interrupted))
          static_cast<std::vector<Address> *>(list)->push_back(pc + interrupted);
        return _URC_NO_REASON;
      },
      &frames);
  return frames;
}

[[gnu::noinline]] void compare() {
  const Caller caller = thisCaller();
  const Stack &stack = *walker->predictor.stackOf(caller);
  std::vector<Address> recorded;
  for (const Step &step : stack.steps())
    if (step.pc)
      recorded.push_back(step.pc & ~Stack::staleBit);

  std::vector<Address> expected = framesByLibgcc();
  // __libc_start_main and _start are left out.
  const size_t startUpFrames = expected.back() - getauxval(AT_ENTRY) < 64 ? 2 : 0;
  expected.erase(expected.begin(), std::ranges::find(expected, caller.frame().pc));
  ASSERT_GE(recorded.size(),
            std::min<size_t>(expected.size() - startUpFrames, stack.isCut ? 2 : 16));
  expected.resize(std::min(expected.size(), recorded.size()));
  ASSERT_EQ(recorded, expected);
  ++walker->compared;
}

void descend();

/// Keeps a frame, and the memory in it, across the call.
void descendFrom(const void *memory) {
  descend();
  asm volatile("" : : "r"(memory) : "memory");
}

template <size_t Bytes> [[gnu::noinline]] void fixedFrame() {
  char local[Bytes];
  descendFrom(local);
  asm volatile("" : : "r"(local) : "memory");
}

[[gnu::noinline]] void variableFrame() { descendFrom(alloca(walker->random() % 500)); }

[[gnu::noinline]] void realignedFrame() {
  alignas(128) char local[8];
  void *more = alloca(walker->random() % 100);
  descendFrom(local);
  asm volatile("" : : "r"(more) : "memory");
}

[[gnu::noinline]] void libraryFrame() {
  int pair[2] = {};
  qsort(pair, 2, sizeof *pair,
        [](const void *first, const void *) { return descendFrom(first), 0; });
}

[[gnu::noinline]] void signalFrame() { raise(SIGUSR2); }

[[gnu::noinline]] void fiberFrame() {
  std::vector<char> stack(512 * 1024);
  ucontext_t back;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {stack.data(), 0, stack.size()};
  fiber.uc_link = &back;
  makecontext(&fiber, [] { descendFrom(nullptr); }, 0);
  swapcontext(&back, &fiber);
}

void descend() {
  static constexpr void (*kinds[])() = {fixedFrame<8>,  fixedFrame<8>,    fixedFrame<40>,
                                        fixedFrame<40>, fixedFrame<3000>, variableFrame,
                                        realignedFrame, libraryFrame,     signalFrame};
  if (walker->depthLeft-- == 0)
    compare();
  else if (walker->random() % 100 == 0)
    fiberFrame();
  else
    kinds[walker->random() % std::size(kinds)]();
  asm volatile("");
}

TEST(Stacks, AgreeWithLibgcc) {
  static constexpr int chains = 5000;
  struct sigaction action{};
  action.sa_handler = [](int) { descendFrom(nullptr); };
  action.sa_flags = SA_NODEFER;
  sigaction(SIGUSR2, &action, nullptr);

  const auto work = [](unsigned seed) {
    Walker own{std::mt19937(seed)};
    walker = &own;
    for (int chain = 0; chain < chains && !HasFailure(); ++chain) {
      // Short chains repeat, and so are predicted; long ones are new.
      own.depthLeft = static_cast<int>(own.random() % (chain % 4 ? 4 : 20));
      descend();
    }
    EXPECT_EQ(own.compared, chains);
  };
  const std::jthread other(work, 2);
  work(1);
}

} // namespace
