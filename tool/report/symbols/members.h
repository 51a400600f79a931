// Reads from the source which member a new block is stored in. The blocks of one member share their
// releases, whichever lines make them.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// `Buffer::data`, or `->data` where the class is not known. Empty if the result of the frame's
/// call of `callee` goes elsewhere.
llvm::StringRef memberAssignedAt(const SourceFile &file, const Frame &frame,
                                 llvm::StringRef callee);

} // namespace heapwarden::report
