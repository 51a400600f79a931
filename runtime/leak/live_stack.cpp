#include "runtime/leak/live_stack.h"

#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/glibc/process_start.h"
#include "runtime/platform/processor.h"

#include <algorithm>
#include <dlfcn.h>

namespace heapwarden {
namespace {

/// A fiber's first frame returns to the very start of a function, as no call does.
bool isFiberBase(const Unwinder &unwinder) {
  const Address pc = unwinder.frame().pc;
  const std::optional<FrameRules> rules = frameRulesAt(pc + 1);
  return rules && rules->function == pc;
}

bool isInCLibrary(Address pc) {
  dl_find_object here;
  dl_find_object library;
  return findObject(pointerTo(pc), here) &&
         findObject(reinterpret_cast<void *>(next::exitAddress()), library) &&
         here.dlfo_link_map == library.dlfo_link_map;
}

/// The frames of glibc's stub for cancellable calls are mostly padding, which keeps what earlier
/// calls wrote there. Returns the frame beyond them, or this one if it is not the stub's.
Unwinder beyondCallStub(const Unwinder &waiting) {
  Unwinder wrapper = waiting;
  // In a static link, the program's own frames could be taken for the stub's.
  while (!isStaticallyLinked && wrapper.step() == Unwinder::Step::Moved &&
         wrapper.frame().sp - waiting.frame().sp <= mostStubBytes &&
         isInCLibrary(wrapper.frame().pc)) {
    if (callNumberPassedBy(wrapper.frame().sp) < 0)
      continue;
    Unwinder caller = wrapper;
    const bool isBare = caller.step() == Unwinder::Step::Moved &&
                        caller.frame().sp - wrapper.frame().sp <= bareWrapperBytes;
    return isBare ? caller : wrapper;
  }
  return waiting;
}

Unwinder steppedOut(Unwinder frame, int frames) {
  while (frames--)
    frame.step();
  return frame;
}

} // namespace

LiveStack LiveStack::ofCaller(Unwinder inside, Caller caller) {
  while (inside.frame().sp < caller.sp && inside.step() == Unwinder::Step::Moved) {
  }
  return {inside};
}

LiveStack LiveStack::ofQuickExit(Unwinder handler) {
  return {steppedOut(handler, framesFromHandlerToExit + 1)};
}

LiveStack LiveStack::ofExit(Unwinder handler) {
  const Unwinder inExit = steppedOut(handler, framesFromHandlerToExit);
  const std::optional<FrameRules> rules = frameRulesAt(inExit.frame().pc);
  const Unwinder caller = steppedOut(inExit, 1);
  const Address outermost = steppedOut(caller, framesFromMainsCallerToEntry).frame().sp;
  return {caller, nullptr, endOfMainFrames() - outermost < entryFrameBytes,
          rules && rules->function == reinterpret_cast<Address>(next::exitAddress())};
}

LiveStack LiveStack::ofInterrupted(const ucontext_t &context) {
  const Unwinder waiting(context);
  if (!isAtSystemCall(context) || !isInCLibrary(programCounterOf(context)))
    return {waiting, &context};
  // What earlier calls left in scratch registers and in the red zone would hide leaks.
  Unwinder frame = beyondCallStub(waiting);
  forgetScratchRegisters(frame.registers, isInPause(context) ? nullptr : &waiting.registers);
  return {frame};
}

Address LiveStack::lowestUsed() const {
  if (mainHasReturned)
    return endOfMainFrames();
  // A local array can serve as a signal stack, or a fiber's, and then has live frames below it.
  Unwinder unwinder = frame;
  Address lowest = unwinder.frame().sp;
  while (unwinder.step() == Unwinder::Step::Moved)
    lowest = std::min(lowest, unwinder.frame().sp);
  if (isFiberBase(unwinder))
    return 0;
  return context || lowest != frame.frame().sp ? lowest - redZoneBytes : lowest;
}

} // namespace heapwarden
