#include "runtime/calls/stale_poison.h"

#include "runtime/check/variables/left_frames.h"

#include <ucontext.h>

namespace heapwarden::calls {
namespace {

void clear(Address start, size_t size) {
  if (size != 0 && start + size > start && isCheckable(start) && isCheckable(start + size - 1) &&
      (start > shadowOffset) == (start + size > shadowOffset))
    clearShadow({start, start + size});
}

/// The heap's poison outlasts a mapping that a program lays over one of its blocks.
void clearPages(Address start, size_t size) {
  if (start % pageSize == 0 && !blockAt(start))
    clear(start, roundUp(size, pageSize));
}

} // namespace

void leavesFrames(Call &call, SavedCall &) { clearStackPoison(call.caller.sp); }

void takesStack(Call &call, SavedCall &) {
  const stack_t &stack = pointerTo<ucontext_t>(call.words[0])->uc_stack;
  const Address start = addressOf(stack.ss_sp);
  fibersAreSeen = true;
  // In the heap, only a block's own bytes can have been a stack.
  clear(start, blockAt(start) ? roomAt(start, stack.ss_size) : stack.ss_size);
}

Word maps(Call &call) {
  const Word start = call.passOn();
  clearPages(start, call.words[1]);
  return start;
}

Word remaps(Call &call) {
  const Word start = call.passOn();
  const size_t kept = start == call.words[0] ? roundUp(call.words[1], pageSize) : 0;
  if (call.words[2] > kept)
    clearPages(start + kept, call.words[2] - kept);
  return start;
}

/// Once the pages are gone, another thread may be given them, and poison them anew.
Word unmaps(Call &call) {
  clearPages(call.words[0], call.words[1]);
  return call.passOn();
}

} // namespace heapwarden::calls
