// Edits to a source file, applied or as a unified diff.
#pragma once

#include "tool/report/model/source_edit.h"

#include "llvm/Support/raw_ostream.h"

namespace heapwarden::fix {

std::string applyEdits(const report::SourceFile &file, const report::SourceEdits &edits);
/// For `git apply` and `patch -p1`, in the folder that `path` is relative to.
void writeDiff(const report::SourceFile &file, llvm::StringRef path,
               const report::SourceEdits &edits, llvm::raw_ostream &out);

} // namespace heapwarden::fix
