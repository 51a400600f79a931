#include "runtime/check/variables/left_frames.h"

#include "runtime/heap/locals/fake_stack.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/pages.h"

namespace heapwarden {
namespace {

/// The last signal that took this thread to its signal stack. The addresses are inverted, or the
/// leak scan would take them for references.
struct Interruption {
  Address signalStack = 0;
  size_t signalStackBytes = 0;
  Address sp = 0;
};
constinit thread_local Interruption interruption;

void clearUpTo(Address sp, Address top) {
  for (Address at = roundDown(sp, granuleBytes); (at = firstPoisoned({at, top})) < top;) {
    // One frame's gaps are close together, and another search would cost more than going on.
    constexpr size_t nearby = 256;
    at = roundDown(at, granuleBytes);
    for (const Address end = at + nearby; at < std::min(end, top); at += granuleBytes) {
      int8_t *shadow = shadowOf(at);
      if (!*shadow)
        continue;
      // A stack in a block or in a global ends before that one's own poison.
      if (const auto poison = static_cast<Poison>(*shadow > 0 ? shadow[1] : *shadow);
          poison == Poison::Heap || poison == Poison::AfterGlobal)
        return;
      *shadow = 0;
    }
  }
}

void clearStackAbove(Address sp) {
  // The end of a fiber's stack is not known, and the cost must not depend on what lies beyond it.
  constexpr size_t farthestOnFiber = 128 * kibibyte;
  const Range home = homeStack();
  if (home.contains(sp))
    poison({roundDown(sp, granuleBytes), home.end}, Poison::None);
  else
    clearUpTo(sp, sp + farthestOnFiber);
}

} // namespace

void clearStackPoison(Address sp) {
  if (!hasShadow)
    return;
  expectAbandonedFakeFrames();
  const Range signalStack{~interruption.signalStack,
                          ~interruption.signalStack + interruption.signalStackBytes};
  if (!signalStack.contains(sp))
    return clearStackAbove(sp);
  clearUpTo(sp, signalStack.end);
  clearStackAbove(~interruption.sp - redZoneBytes);
}

void noteInterruptedFrames(const ucontext_t &context) {
  const Address start = addressOf(context.uc_stack.ss_sp);
  const Range signalStack{start, start + context.uc_stack.ss_size};
  const Address sp = stackPointerOf(context);
  // The stack pointer itself may be what has gone wrong.
  if (signalStack.contains(addressOf(&context)) && !signalStack.contains(sp) &&
      (homeStack().contains(sp) || isReadable(sp)))
    interruption = {~start, signalStack.size(), ~sp};
}

} // namespace heapwarden
