// Runs the compiler. Streams are held in memory, so that no file is left if the wrapper is killed.
#pragma once

#include "tool/driver/command/words.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace heapwarden::driver {

struct Streams {
  /// Replaces the standard input.
  std::optional<llvm::StringRef> input;
  bool captureOutput = false;
  bool captureErrors = false;
};

struct Outcome {
  /// As a shell gives it.
  int status = 0;
  /// The signal that ended the process, or 0.
  int signal = 0;
  std::string output;
  std::string errors;

  /// Whether the command failed of its own accord.
  bool isRejection() const { return status != 0 && signal == 0; }
};

/// Runs a command to its end. If the wrapper is told to stop meanwhile, it passes the signal on,
/// waits, removes the scratch folder and ends by the same signal.
Outcome runProcess(const Words &command, const Streams &streams);

/// Becomes the command. Returns only a shell's status for one that cannot be started.
int replaceProcess(const Words &command);

} // namespace heapwarden::driver
