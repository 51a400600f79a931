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

bool waitsInCLibrary(const ucontext_t &context) {
  dl_find_object here;
  dl_find_object library;
  return isAtSystemCall(context) && findObject(pointerTo(programCounterOf(context)), here) &&
         findObject(reinterpret_cast<void *>(next::exitAddress()), library) &&
         here.dlfo_link_map == library.dlfo_link_map;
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
  Unwinder frame(context);
  if (!waitsInCLibrary(context))
    return {frame, &context};
  // What earlier calls left in scratch registers and in the red zone would hide leaks.
  forgetScratchRegisters(frame.registers, !isInPause(context));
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
