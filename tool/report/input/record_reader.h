// Reads one process's records.
#pragma once

#include "tool/report/model/records.h"

#include "llvm/Support/Error.h"

namespace heapwarden::report {

Records parseRecords(llvm::StringRef text);

/// The text of a records file or pipe, which ends at the first NUL byte.
llvm::Expected<std::string> readRecordsText(int descriptor);

} // namespace heapwarden::report
