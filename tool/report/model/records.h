// One process's finding records, as docs/records.md describes them.
#pragma once

#include "runtime/protocol/statuses.h"
#include "tool/report/model/profile.h"

#include <map>

namespace heapwarden::report {

struct ModuleRecord {
  llvm::StringRef path, buildId;
  bool isUnloaded = false;
};

struct EventRecord {
  /// Without its stack.
  Event event;
  /// Pairs of a module's id and an address.
  std::vector<std::pair<uint64_t, uint64_t>> frames;
  llvm::StringRef site;
  bool inSystemHeader = false;
  /// The id of the event that started its thread.
  uint64_t started = 0;
};

struct FindingRecord {
  uint64_t id = 0;
  /// Without its events. Its links are indexes into `Records::findings`.
  Finding finding;
  /// Ids; 0 for none.
  std::array<uint64_t, roles.size()> events = {};
  uint64_t module = 0, holderModule = 0, landmark = 0;
  llvm::StringRef variableFile;
  unsigned variableLine = 0;
};

/// A block that was released while it pointed to a live one.
struct HeldRecord {
  /// The ids of its release and its allocation, and of the held block's if that is now leaked.
  uint64_t released = 0, holder = 0, leaked = 0;
  int64_t offset = 0;
  /// The held block's stack was in use before the holder's.
  bool isOlder = false;
};

struct CrashRecord {
  /// Without its event.
  Crash crash;
  uint64_t event = 0;
};

/// A program that the process started, other than by its own exec.
struct SpawnRecord {
  /// 0 if it is not known.
  uint64_t pid = 0;
  std::vector<llvm::StringRef> command;
};

/// The live blocks of one event, from a sample on.
struct UsageRecord {
  size_t sample = 0;
  uint64_t bytes = 0, blocks = 0;
};

struct HoldersRecord {
  /// The ids of events, from the root's side.
  std::vector<uint64_t> chain;
  std::optional<Region> region;
  uint64_t module = 0, offset = 0;
};

using protocol::ProcessState;

struct Records {
  ProcessState state = ProcessState::Lost;
  // Without evidence, nothing counts as checked.
  protocol::Allocator allocator = protocol::Allocator::Other;
  protocol::OtherThreads threads = protocol::OtherThreads::Running;
  protocol::LeakScan leakScan = protocol::LeakScan::NotReached;
  uint64_t pid = 0, lostChildren = 0;
  bool isForked = false;
  std::vector<llvm::StringRef> command;
  llvm::StringRef cwd, defaultSuppressions, suppressionsFile, ignoredOptions;
  /// The commands that led to the process, its parent's first.
  std::vector<std::vector<llvm::StringRef>> ancestors;
  std::vector<SpawnRecord> spawns;
  std::map<uint64_t, ModuleRecord> modules;
  std::map<uint64_t, EventRecord> events;
  std::vector<FindingRecord> findings;
  std::vector<HeldRecord> held;
  std::optional<CrashRecord> crash;
  std::vector<Sample> samples;
  /// These two go by the id of the allocating event.
  std::map<uint64_t, std::vector<UsageRecord>> usage;
  std::map<uint64_t, HoldersRecord> holders;
  /// The events of the block that was described last; 0 for none.
  uint64_t describedAllocation = 0, describedRelease = 0;
  /// "LINE: why" for the first line that could not be read. The other lines still count.
  std::string damage;

  /// Snapshots alone make none.
  bool hasProfile() const {
    return std::ranges::any_of(
        samples, [](const Sample &sample) { return sample.reason != SampleReason::Signal; });
  }
};

} // namespace heapwarden::report
