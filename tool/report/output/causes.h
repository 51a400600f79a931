// Which findings are one bug.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/SmallVector.h"

namespace heapwarden::report {

/// Findings that share any of their keys have one cause.
llvm::SmallVector<uint64_t, 2> causeKeys(const Finding &finding);

} // namespace heapwarden::report
