// Runs the user's command, and outlives what it leaves behind.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <vector>

namespace heapwarden::gate {

struct TreeOutcome {
  /// The command's, as a shell gives it.
  int status = 0;
  pid_t pid = 0;
  /// Whether a descendant still runs.
  bool hasSurvivors = false;
  /// Those that have said by a signal that they can write no records.
  std::vector<pid_t> unrecorded;
};

/// Signals sent to the gate go to the command. Descendants that outlive it get `grace` to end.
/// `beforeStart` runs after the fork, so that the command inherits none of its effects.
llvm::Expected<TreeOutcome> runProcessTree(llvm::ArrayRef<llvm::StringRef> command,
                                           std::chrono::duration<double> grace, uint32_t gateKey,
                                           llvm::function_ref<void()> beforeStart);

} // namespace heapwarden::gate
