// Where the parts of heapwarden lie. A build tree and an installation have the same layout.
#pragma once

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <string>

namespace heapwarden {

/// The absolute path of a file under the prefix that holds bin/heapwarden.
inline std::string installedPath(llvm::StringRef relative) {
  const std::string executable = llvm::sys::fs::getMainExecutable("heapwarden", nullptr);
  return (llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable)) + "/" + relative)
      .str();
}

} // namespace heapwarden
