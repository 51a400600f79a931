// Runs a command, and gathers what its checked processes recorded.
#pragma once

#include "tool/gate/filters.h"

namespace heapwarden::gate {

struct RunOptions {
  llvm::ArrayRef<llvm::StringRef> command;
  bool preload = false, allowUnfinished = false, allowUnchecked = false, noLeakCheck = false;
  double graceSeconds = 0;
  bool profile = false;
};

/// The report has one run, and its findings are not yet merged.
llvm::Expected<report::Report> runGate(const RunOptions &options, Filters &filters);

} // namespace heapwarden::gate
