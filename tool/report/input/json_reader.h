// Reads the JSON report, as docs/reports.md describes it.
#pragma once

#include "tool/report/model/finding.h"
#include "tool/support/files.h"

#include "llvm/Support/Error.h"

namespace heapwarden::report {

inline constexpr uint64_t maxReportBytes = 1024 * mebibyte;

/// Reads runs and findings; a known finding is new again. Paths stay as they are stored, relative
/// to the report's `root`. `name` is the file's, for errors.
llvm::Expected<Report> parseReport(llvm::StringRef text, llvm::StringRef name);

} // namespace heapwarden::report
