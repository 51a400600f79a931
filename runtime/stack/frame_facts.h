// What the unwind tables say of one return address, learnt once. Call with Lock::Stacks.
#pragma once

#include "runtime/stack/stack.h"

namespace heapwarden {

struct FrameFacts {
  Address pc = 0;
  Address function = 0;
  Shortcut shortcut{Shortcut::Outermost, 0, 0};
};

/// Also enrols the frame's module, for the stack that is being made.
FrameFacts factsOf(Address pc, uint32_t stackId);

void forgetFactsIn(Range pages);

} // namespace heapwarden
