// The JSON report, as docs/reports.md describes it.
#pragma once

#include "tool/report/files.h"
#include "tool/report/finding.h"

#include "llvm/Support/Error.h"

namespace heapwarden {

inline constexpr int64_t reportVersion = 1;
inline constexpr uint64_t maxReportBytes = 1024 * mebibyte;

void writeJson(const Report &report, llvm::raw_ostream &out);

/// Reads runs and findings; a known finding is new again. Paths stay as they are stored, relative
/// to the report's `root`. `name` is the file's, for errors.
llvm::Expected<Report> parseReport(llvm::StringRef text, llvm::StringRef name);

} // namespace heapwarden
