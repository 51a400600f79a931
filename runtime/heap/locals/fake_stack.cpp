#include "runtime/heap/locals/fake_stack.h"

#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/own_memory.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace heapwarden {
namespace {

/// As much as ASan has, so a returned frame stays poisoned as long. Only pages in use cost memory.
constexpr size_t bytesOfClass = mebibyte;
constexpr size_t largestFrame = bytesOfFakeFrame(fakeFrameClasses - 1);

constexpr size_t framesOfClass(unsigned frameClass) {
  return bytesOfClass / bytesOfFakeFrame(frameClass);
}

/// The frames of all classes are numbered through.
constexpr size_t firstOfClass(unsigned frameClass) {
  return 2 * (framesOfClass(0) - framesOfClass(frameClass));
}

} // namespace

/// Each class is a ring. A signal handler may take frames in the middle of any step.
struct FakeStack {
  Range bytesOf(unsigned frameClass, size_t index) const {
    const size_t size = bytesOfFakeFrame(frameClass);
    const Address start =
        frames + frameClass * bytesOfClass + (index - firstOfClass(frameClass)) * size;
    return {start, start + size};
  }

  template <class Visit> void forEachInUse(Visit visit) const {
    for (unsigned frameClass = 0; frameClass < fakeFrameClasses; ++frameClass) {
      const bool *at = isInUse + firstOfClass(frameClass);
      const bool *end = at + std::min(turns[frameClass], framesOfClass(frameClass));
      for (; (at = static_cast<const bool *>(memchr(at, true, end - at))); ++at)
        visit(bytesOf(frameClass, at - isInUse), at - isInUse);
    }
  }

  struct Taker {
    Address sp;
    Address pc;
    uint64_t fiber;
  };

  Address frames;
  FakeStack *next;
  /// 0 while no thread has it.
  int thread;
  bool mayHaveAbandoned;
  /// How far each ring has advanced.
  size_t turns[fakeFrameClasses];
  /// A frame's last word points to its entry, which instrumented code clears as it returns.
  bool isInUse[firstOfClass(fakeFrameClasses)];
  Taker takers[firstOfClass(fakeFrameClasses)];
};

namespace {

/// Readers take no lock.
constinit std::atomic<FakeStack *> stacks = nullptr;
constinit pthread_key_t threadEnd = 0;
constinit bool isStarted = false;
constinit thread_local FakeStack *own = nullptr;

bool *&flagOf(Address frame, unsigned frameClass) {
  return *pointerTo<bool *>(frame + bytesOfFakeFrame(frameClass) - sizeof(bool *));
}

template <class IsAbandoned> void releaseAbandoned(FakeStack &stack, IsAbandoned isAbandoned) {
  stack.forEachInUse([&](Range frame, size_t index) {
    if (!isAbandoned(stack.takers[index]))
      return;
    poison(frame, Poison::AfterReturn);
    stack.isInUse[index] = false;
  });
}

/// Frames that were taken on fibers stay in use, since those may go on in another thread.
void onThreadEnd(void *) {
  releaseAbandoned(*own, [](FakeStack::Taker taker) { return homeStack().contains(taker.sp); });
  ++fakeFramesSuppressed;
  const Locked locked(Lock::Threads);
  std::exchange(own, nullptr)->thread = 0;
}

FakeStack *createFakeStack() {
  // The memory is zeroed, and most of it is never touched.
  auto *stack = static_cast<FakeStack *>(
      resizeBuffer(nullptr, sizeof(FakeStack) + largestFrame + fakeFrameClasses * bytesOfClass));
  if (!stack)
    return nullptr;
  stack->frames = roundUp(addressOf(stack + 1), largestFrame);
  stack->next = stacks;
  return stacks = stack;
}

[[gnu::noinline]] FakeStack *adoptFakeStack() {
  if (!isStarted || holdsLock())
    return nullptr;
  const Locked locked(Lock::Threads);
  if (own) // A handler has come first.
    return own;
  FakeStack *stack = stacks;
  while (stack && stack->thread)
    stack = stack->next;
  if (!stack && !(stack = createFakeStack())) {
    ++fakeFramesSuppressed;
    return nullptr;
  }
  stack->thread = threadId();
  pthread_setspecific(threadEnd, stack);
  return own = stack;
}

/// A jump leaves the frames of functions that ran deeper than this one, or in its very place.
/// On another stack those may belong to a fiber that has been copied away.
[[gnu::noinline]] void releaseLeftByJumps(FakeStack &stack, Address sp, Address pc) {
  if (const Range home = homeStack(); home.contains(sp))
    releaseAbandoned(stack, [&](FakeStack::Taker taker) {
      return taker.fiber == runningFiber &&
             (Range{home.begin, sp}.contains(taker.sp) || (taker.sp == sp && taker.pc == pc));
    });
}

bool mayHoldLocal(int8_t shadow) {
  return shadow >= 0 || static_cast<Poison>(shadow) == Poison::ByProgram ||
         static_cast<Poison>(shadow) == Poison::SpareCapacity;
}

} // namespace

void startFakeStacks() { isStarted = pthread_key_create(&threadEnd, onThreadEnd) == 0; }

Address takeFakeFrame(unsigned frameClass, size_t size, Address sp, Address pc) {
  // A deep recursion fills a ring, and must not then search all of it at each call.
  constexpr size_t mostTries = 16;
  FakeStack *stack = fakeFramesSuppressed ? nullptr : own ? own : adoptFakeStack();
  if (!stack)
    return 0;
  for (size_t tries = 0; tries < mostTries; ++tries) {
    const size_t index =
        firstOfClass(frameClass) + (stack->turns[frameClass]++ & (framesOfClass(frameClass) - 1));
    if (stack->isInUse[index])
      continue;
    stack->takers[index] = {sp, pc, runningFiber};
    std::atomic_signal_fence(std::memory_order_seq_cst);
    stack->isInUse[index] = true;
    const Address frame = stack->bytesOf(frameClass, index).begin;
    // An over-aligned frame has its header further in, and an older one must not be found first.
    *pointerTo<Address>(frame) = 0;
    flagOf(frame, frameClass) = &stack->isInUse[index];
    fillShadow(shadowOf(frame), roundUp(size, 2 * granuleBytes) / granuleBytes, Poison::None);
    return frame;
  }
  if (std::exchange(stack->mayHaveAbandoned, false))
    releaseLeftByJumps(*stack, sp, pc);
  return 0;
}

void returnFakeFrame(Address frame, unsigned frameClass, size_t size) {
  poison({frame, frame + size}, Poison::AfterReturn);
  *flagOf(frame, frameClass) = false;
}

void expectAbandonedFakeFrames() {
  if (own)
    own->mayHaveAbandoned = true;
}

void abandonFakeFramesOf(uint64_t fiber) {
  if (own)
    releaseAbandoned(*own, [=](FakeStack::Taker taker) { return taker.fiber == fiber; });
}

const FakeStack *ownFakeStack() { return own || fakeFramesSuppressed ? own : adoptFakeStack(); }

std::optional<FakeFrame> fakeFrameAt(Address address) {
  for (const FakeStack *stack = stacks; stack; stack = stack->next) {
    const size_t offset = address - stack->frames;
    if (offset >= fakeFrameClasses * bytesOfClass)
      continue;
    const unsigned frameClass = offset / bytesOfClass;
    const size_t index =
        firstOfClass(frameClass) + offset % bytesOfClass / bytesOfFakeFrame(frameClass);
    return FakeFrame{stack->bytesOf(frameClass, index), stack->takers[index].sp,
                     stack->isInUse[index], stack->thread};
  }
  return {};
}

void forEachFakeLocal(FunctionRef<void(Range, Address)> visit) {
  for (const FakeStack *stack = stacks; stack; stack = stack->next)
    stack->forEachInUse([&](Range frame, size_t index) {
      // The gaps hold what earlier functions have left there.
      const int8_t *first = shadowOf(frame.begin), *last = shadowOf(frame.end);
      for (const int8_t *at = first; (at = std::find_if(at, last, mayHoldLocal)) != last;) {
        const Address begin = frame.begin + (at - first) * granuleBytes;
        at = std::find_if_not(at + 1, last, mayHoldLocal);
        visit({begin, frame.begin + (at - first) * granuleBytes}, stack->takers[index].sp);
      }
    });
}

} // namespace heapwarden
