// Edits to a source file, applied or as a unified diff.
#pragma once

#include "tool/report/source_file.h"

#include "llvm/Support/raw_ostream.h"

#include <compare>
#include <set>

namespace heapwarden {

struct SourceEdit {
  size_t offset = 0, length = 0;
  std::string text;

  auto operator<=>(const SourceEdit &) const = default;
};

/// In the order of the file, each once.
using SourceEdits = std::set<SourceEdit>;

std::string applyEdits(const SourceFile &file, const SourceEdits &edits);
/// For `git apply` and `patch -p1`, in the folder that `path` is relative to.
void writeDiff(const SourceFile &file, llvm::StringRef path, const SourceEdits &edits,
               llvm::raw_ostream &out);

} // namespace heapwarden
