// Reads from the source which member a new block is stored in. The blocks of one member share their
// releases, whichever lines make them.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// `Buffer::data` for a member of the function's own class, `->name` for one of another object, and
/// empty if the result of `callee` goes elsewhere.
llvm::StringRef memberAssignedAt(const SourceFile &file, unsigned line, llvm::StringRef callee,
                                 llvm::StringRef function);

} // namespace heapwarden::report
