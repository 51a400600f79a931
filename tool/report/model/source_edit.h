// A change to a source file.
#pragma once

#include "tool/report/model/source_file.h"

#include <compare>
#include <set>

namespace heapwarden::report {

struct SourceEdit {
  size_t offset = 0, length = 0;
  std::string text;

  auto operator<=>(const SourceEdit &) const = default;
};

/// In the order of the file, each once.
using SourceEdits = std::set<SourceEdit>;

struct Fix {
  llvm::StringRef path;
  const SourceFile *file = nullptr;
  SourceEdits edits;
};

} // namespace heapwarden::report
