#include "runtime/leak/live_stack.h"

#include <algorithm>
#include <dlfcn.h>
#include <gnu/libc-version.h>

/// Where the kernel's part of the main stack starts: the arguments and the environment.
extern "C" [[gnu::visibility("default")]] void *__libc_stack_end;

namespace heapwarden {
namespace {

constexpr size_t redZoneBytes = 128;

/// A fiber's first frame returns to the very start of a function, as no call does.
bool isFiberBase(const Unwinder &unwinder) {
  const Address pc = unwinder.frame().pc;
  const std::optional<FrameRules> rules = frameRulesAt(pc + 1);
  return rules && rules->function == pc;
}

/// The syscall instruction leaves its return address in rcx. The kernel moves the pc back onto the
/// instruction where it is going to restart the call.
bool waitsInCLibrary(const ucontext_t &context) {
  const greg_t *registers = context.uc_mcontext.gregs;
  const greg_t ahead = registers[REG_RCX] - registers[REG_RIP];
  dl_find_object here;
  dl_find_object glibc;
  return (ahead == 0 || ahead == 2) && _dl_find_object(pointerTo(registers[REG_RIP]), &here) == 0 &&
         _dl_find_object(const_cast<char *>(gnu_get_libc_version()), &glibc) == 0 &&
         here.dlfo_link_map == glibc.dlfo_link_map;
}

} // namespace

LiveStack LiveStack::ofCaller(Unwinder inside, Caller caller) {
  while (inside.frame().sp < caller.sp && inside.step() == Unwinder::Step::Moved) {
  }
  return {inside};
}

LiveStack LiveStack::ofExit(Unwinder handler) {
  // Above the handler are glibc's __run_exit_handlers and exit, then whoever called that.
  for (int frames = 0; frames < 3; ++frames)
    handler.step();
  // If main has returned, that is __libc_start_call_main, under __libc_start_main and _start.
  Unwinder outer = handler;
  outer.step();
  outer.step();
  constexpr size_t startFrameBytes = 64;
  return {handler, nullptr, addressOf(__libc_stack_end) - outer.frame().sp < startFrameBytes};
}

LiveStack LiveStack::ofInterrupted(const ucontext_t &context) {
  Unwinder frame(context);
  if (!waitsInCLibrary(context))
    return {frame, &context};
  // What earlier calls left in scratch registers and in the red zone would hide leaks.
  std::fill(frame.registers + R8, frame.registers + R12, 0);
  return {frame};
}

Address LiveStack::lowestUsed() const {
  if (mainHasReturned)
    return addressOf(__libc_stack_end);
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
