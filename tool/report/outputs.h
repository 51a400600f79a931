// The outputs for other programs and for browsers. docs/reports.md describes them.
#pragma once

#include "tool/report/finding.h"

#include "llvm/Support/raw_ostream.h"

namespace heapwarden {

void writeSarif(const Report &report, llvm::raw_ostream &out);
void writeJunit(const Report &report, llvm::raw_ostream &out);
void writeHtml(const Report &report, llvm::raw_ostream &out);

} // namespace heapwarden
