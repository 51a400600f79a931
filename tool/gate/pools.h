// Some libraries keep their objects in pools of their own, in which no leak would show.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace heapwarden::gate {

/// Sets their variables for `program` and all that it starts, unless the user has set them.
void turnPoolsOff(llvm::StringRef program);

} // namespace heapwarden::gate
