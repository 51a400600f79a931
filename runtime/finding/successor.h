#pragma once

namespace heapwarden {

/// What exec or posix_spawn is to run.
struct Successor {
  const char *file;
  char *const *arguments;
  char *const *variables;
  /// Whether a name without a slash is sought in PATH.
  bool isSought = false;
};

/// Whether the loader is sure to start the runtime before any code of that program, and the runtime
/// to find the gate. If the program then leaves no records, it was ended before it began.
bool willBePreloaded(const Successor &successor);

} // namespace heapwarden
