// Sums up what the processes of a run say that they covered. Whatever lacks that evidence is a gap.
#pragma once

#include "tool/gate/descendants.h"
#include "tool/report/model/records.h"

#include <set>

namespace heapwarden::gate {

/// A command as reports show it.
llvm::StringRef shownCommand(llvm::ArrayRef<llvm::StringRef> words);

class Census {
public:
  /// With `expectsAllChecked`, a program that ran without the runtime is a gap too.
  Census(report::Run &run, bool expectsAllChecked)
      : run(run), expectsAllChecked(expectsAllChecked) {}

  /// The records of one pid must come in the order in which they were started.
  void add(const report::Records &records, llvm::StringRef badSuppressions);
  /// Notes that a process was to run a new program.
  void addSpawn(const report::SpawnRecord &spawn) { spawns.push_back(spawn); }
  /// Call last, with what still ran after the grace.
  void close(llvm::ArrayRef<RunningProcess> survivors);

private:
  void addEnding(const report::Records &records, const std::string &name);
  /// Returns whether the scan ran, or was not wanted.
  bool addLeakScan(const report::Records &records, const std::string &name);
  void endExec(bool hasCheckedSuccessor);

  report::Run &run;
  bool expectsAllChecked;
  struct Exec {
    uint64_t pid;
    std::string name;
    /// Then a successor without records was ended before it began.
    bool isPreloaded;
  };
  /// The process in hand, if it has called exec.
  std::optional<Exec> pendingExec;
  std::vector<report::SpawnRecord> spawns;
  /// The pids of the programs that were started, other than by an exec that was recorded.
  std::multiset<uint64_t> started;
  std::set<uint64_t> unfinished;
  std::set<llvm::StringRef> ignoredOptions;
};

} // namespace heapwarden::gate
