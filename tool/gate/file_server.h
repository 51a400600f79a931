// Hands files for records to the descendants that cannot create their own: those of another user
// that have lost the environment, and those with another view of the file system.
#pragma once

#include "tool/gate/records_folder.h"

#include <thread>

namespace heapwarden::gate {

class FileServer {
public:
  FileServer() = default;
  FileServer(const FileServer &) = delete;
  ~FileServer() { stop(); }

  llvm::Error start(const RecordsFolder &folder);
  /// Returns how many processes asked for a file and got none.
  unsigned stop();

private:
  void serve(const RecordsFolder &folder);

  int listener = -1;
  unsigned refused = 0;
  std::thread thread;
};

} // namespace heapwarden::gate
