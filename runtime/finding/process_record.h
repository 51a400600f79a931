// What this process tells the gate of itself: who it is, what was checked, and what it started.
#pragma once

#include "runtime/finding/log.h"

namespace heapwarden {

using protocol::Allocator;
using protocol::LeakScan;
using protocol::OtherThreads;

struct ProcessFacts {
  Allocator allocator;
  /// Ends with a null.
  char *const *arguments;
  std::string_view defaultSuppressions = {};
  /// Those of the sanitizers' options that have no meaning here, each followed by a space.
  std::string_view ignoredOptions = {};
};

/// Looks for the gate, and starts this process's log.
void startRecords(const ProcessFacts &facts, char *const *environment);
void restartRecordsAfterFork();

/// False in a child of vfork, which shares this memory but has no records of its own.
bool ownsRecords();

/// The evidence that a verdict needs.
void markCoverage(OtherThreads threads, LeakScan scan);

/// Notes that the process `pid`, or an unknown one for 0, is to run a new program. Returns what
/// `retractSpawn` needs if that fails.
size_t recordSpawn(int pid, char *const *arguments);
void retractSpawn(size_t place);

} // namespace heapwarden
