// GCC makes no tail call from a function with checked locals, and a coroutine's body always has
// one. A transfer to another coroutine would then nest, and a long loop of them overflow the stack.
// This makes each transfer a jump again.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace heapwarden::assembly {

/// A call that is not proved to be a transfer stays a call. The proof goes by the call's place in
/// the source, so GCC must have merged no code: -fno-crossjumping -fno-tree-tail-merge.
std::string withTransfersAsJumps(llvm::StringRef text);

} // namespace heapwarden::assembly
