// The evidence that bad writes leave in cookies, guard bytes and released memory.
#pragma once

#include "runtime/heap/block.h"

namespace heapwarden {

/// Reports any damage, to the block that did it, and repairs it. Returns whether there was any.
bool inspect(const Block &block);

/// Takes the right to rewrite a block in use, and inspects it. False if another thread came first.
bool claim(const Block &block);

/// The first damaged byte of the block's chunk, or before it in a fenced block; 0 if there is none.
Address firstDamagedByte(const Block &block);

/// Rewrites all that is not user data, after any damage has been accounted for.
void repair(const Block &block);

} // namespace heapwarden
