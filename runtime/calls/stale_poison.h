// Calls after which poison would describe something that is no longer there.
#pragma once

#include "runtime/calls/call.h"

namespace heapwarden::calls {

/// longjmp, setcontext and throw.
void leavesFrames(Call &call, SavedCall &);
/// makecontext.
void takesStack(Call &call, SavedCall &);

Word maps(Call &call);
Word remaps(Call &call);
Word unmaps(Call &call);

} // namespace heapwarden::calls
