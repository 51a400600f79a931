// Makes `free` known where a fix calls it.
#pragma once

#include "tool/report/model/source_edit.h"

namespace heapwarden::fix {

/// How to spell `free` on `line`. Adds an edit where the file does not itself include the header,
/// since what other headers bring in varies with the standard library.
llvm::StringRef spellFree(const report::SourceFile &file, unsigned line,
                          report::SourceEdits &edits);

} // namespace heapwarden::fix
