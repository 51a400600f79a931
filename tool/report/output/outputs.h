// The outputs for other programs and for browsers. docs/reports.md describes them.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/Support/raw_ostream.h"

namespace heapwarden::report {

void writeJson(const Report &report, llvm::raw_ostream &out);
void writeSarif(const Report &report, llvm::raw_ostream &out);
void writeJunit(const Report &report, llvm::raw_ostream &out);
void writeHtml(const Report &report, llvm::raw_ostream &out);
/// The report must have a profile.
void writeMassif(const Report &report, llvm::raw_ostream &out);

} // namespace heapwarden::report
