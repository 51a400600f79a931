#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/linux/system_call.h"

#include <cstdlib>
#include <dirent.h>

namespace heapwarden {

/// Visits the numbered entries of a folder of /proc. False if it cannot be opened.
inline bool forEachNumberIn(const char *path, FunctionRef<void(int)> visit) {
  const File folder(path, O_RDONLY | O_DIRECTORY);
  alignas(dirent64) char entries[1024];
  for (long bytes;
       (bytes = systemCall(SYS_getdents64, folder.descriptor, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < bytes;) {
      const auto *entry = reinterpret_cast<dirent64 *>(entries + at);
      if (entry->d_name[0] != '.')
        visit(static_cast<int>(strtol(entry->d_name, nullptr, 10)));
      at += entry->d_reclen;
    }
  }
  return static_cast<bool>(folder);
}

} // namespace heapwarden
