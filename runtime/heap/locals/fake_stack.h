// Code that its user built with -fsanitize=address asks for a fake frame for its locals, which
// stays poisoned for a while after the function has returned. Other code never does, since a
// conservative collector would not find the pointers in such a frame.
#pragma once

#include "runtime/base/address.h"
#include "runtime/base/function_ref.h"

#include <optional>

namespace heapwarden {

/// One thread's fake frames. It passes to another thread when that one has ended.
struct FakeStack;

struct FakeFrame {
  Range bytes;
  /// The stack pointer of the function that took it.
  Address sp;
  bool isInUse;
  int thread;
};

/// The compilers' ABI fixes these sizes.
constexpr unsigned fakeFrameClasses = 11;
constexpr size_t bytesOfFakeFrame(unsigned frameClass) { return size_t{64} << frameClass; }

/// While this is not 0, the thread's functions get no fake frames.
inline constinit thread_local unsigned fakeFramesSuppressed = 0;

/// A number for the fiber that this thread runs, where the program announces its switches.
inline constinit thread_local uint64_t runningFiber = 0;

/// Until then no function gets one.
void startFakeStacks();

/// For the function that runs at `sp` and `pc`. Given 0, it keeps its locals on the real stack.
Address takeFakeFrame(unsigned frameClass, size_t size, Address sp, Address pc);
/// Instrumented code does the same inline for small frames.
void returnFakeFrame(Address frame, unsigned frameClass, size_t size);

/// This thread is about to leave functions without returning from them.
void expectAbandonedFakeFrames();
/// That fiber will never run again. Its stack tells nothing, since fibers may take turns on one.
void abandonFakeFramesOf(uint64_t fiber);

/// Null if this thread has none and can get none.
const FakeStack *ownFakeStack();
std::optional<FakeFrame> fakeFrameAt(Address address);

/// Visits the locals of the frames in use, in all threads, each with its function's stack pointer.
void forEachFakeLocal(FunctionRef<void(Range, Address)> visit);

} // namespace heapwarden
