// The command lines of run, report, fix and explain.
#pragma once

#include "tool/report/judge/baseline.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace heapwarden::cli {

struct Arguments {
  llvm::StringRef json, sarif, junit, html, massif, baseline, compare, root;
  std::vector<llvm::StringRef> suppressions;
  bool preload = false, allowUnfinished = false, apply = false, final = false;
  bool allowUnchecked = false, noLeakCheck = false;
  bool profile = false, snapshot = false, description = false;
  double graceSeconds = 2;
  uint64_t from = 0, growthFactor = report::defaultGrowthFactor;
  std::vector<llvm::StringRef> operands;
};

enum Command : uint8_t { RunCommand = 1, ReportCommand = 2, FixCommand = 4, ExplainCommand = 8 };

/// Parses `args` and calls `body`, or prints the help. An error is printed, and means no verdict.
int dispatch(Command command, llvm::ArrayRef<const char *> args,
             llvm::Expected<int> (*body)(const Arguments &));

} // namespace heapwarden::cli
