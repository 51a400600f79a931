// The command that names the line which damaged a block's guard bytes.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/ArrayRef.h"

namespace heapwarden::gate {

/// Gives each finding that can be watched `command`, under today's options and its own `watch`.
void setWatchCommands(std::vector<report::Finding> &findings,
                      llvm::ArrayRef<llvm::StringRef> command);

} // namespace heapwarden::gate
