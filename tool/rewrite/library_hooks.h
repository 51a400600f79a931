// Sends calls of the C library through the checks of their heap ranges.
#pragma once

#include "tool/rewrite/hooks.h"
#include "tool/rewrite/library_functions.h"

namespace heapwarden {

struct LibraryCall {
  LibraryFunction function;
  TokenIndex name;
  /// From the start of the callee to the closing parenthesis.
  TokenRange range;
};

/// What a wrapper must keep of the function that it stands for.
struct WrapperNeeds {
  /// C++ picked the overload of a search that returns a pointer to const.
  bool returnsConst = false;
  bool mayBeConstant = false;
  bool warnsIfUnused = false;
};

void hookWrappedCall(Unit &unit, const LibraryCall &call, WrapperNeeds needs);

/// Hands a call that formats into a buffer to the runtime. `bound` is the argument that limits
/// the output, or the buffer again.
void hookBufferPrint(Unit &unit, const LibraryCall &call, TokenRange buffer, TokenRange bound);

/// Checks an argument for `%s`. `precision` is an expression, and negative for none.
void hookPrintedString(Unit &unit, const LibraryCall &call, TokenRange argument,
                       llvm::StringRef precision);

} // namespace heapwarden
