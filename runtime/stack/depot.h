// Every stack once. The stacks form a tree from the innermost frame outwards, and a table leads
// from each fork to a stack beyond it, so a wrong prediction is corrected where it went wrong.
#pragma once

#include "runtime/stack/modules.h"
#include "runtime/stack/stack.h"

namespace heapwarden {

struct Corrections {
  uint16_t count = 0;
  /// The slot of the last frame that was guessed wrongly, or 0 if it has no fixed one.
  uint16_t lastSlot = 0;
};

struct Resolved {
  Stack *stack;
  Corrections corrections;
};

/// The stack that starts at `frame`. `guess` is any stack with that innermost frame, or null.
Resolved resolveStack(Frame frame, Stack *guess);

/// A stack that only names a place in the code. Each call makes another.
Stack *stackOfOneFrame(Address pc);

/// Until this is called every stack is empty: in a static program, the C library allocates while it
/// sets up the index of unwind tables.
void enableStacks();

/// Counts evidence that stacks like this one cost too much. Enough of it cuts those yet to come.
void voteToCut(const Stack &stack);

/// Stands in when no memory is left for a stack.
extern constinit Stack emptyStack;

Module *moduleAt(Address address);

/// If `block` is a library's link_map, no later stack is taken for one through that library.
void forgetModuleOf(Address block);

} // namespace heapwarden
