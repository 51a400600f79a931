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
  void holdDescriptor() const;
  const std::string &path() const { return folder; }

  /// Reads each process's records, in the order of their pids.
  llvm::Error forEachProcess(llvm::function_ref<void(const report::Records &)> visit) const;

private:
  std::string cover, folder;
};

} // namespace heapwarden::gate
