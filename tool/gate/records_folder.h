// The folder in which checked processes leave their records.
#pragma once

#include "tool/report/input/record_reader.h"

namespace heapwarden::gate {

class RecordsFolder {
public:
  RecordsFolder() = default;
  RecordsFolder(const RecordsFolder &) = delete;
  ~RecordsFolder();

  /// Makes the folder, and names it in the environment.
  llvm::Error create();
  /// Opens it under the number that a process without an environment looks for.
  llvm::Error holdDescriptor() const;
  const std::string &path() const { return folder; }
  /// Names this gate among all that run on the machine.
  uint32_t key() const { return gateKey; }

  /// The descriptor of a new file for a process's records, or -1.
  int createFileFor(pid_t process) const;

  /// Reads each process's records, in the order of their pids and then of their starts. Fails if
  /// some have been deleted.
  llvm::Error forEachProcess(llvm::function_ref<void(report::Records)> visit) const;

private:
  std::string cover, folder;
  int tally = -1;
  uint32_t gateKey = 0;
};

} // namespace heapwarden::gate
