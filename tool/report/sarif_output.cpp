#include "tool/report/outputs.h"
namespace heapwarden {
void writeSarif(const Report &, llvm::raw_ostream &) {}
void writeHtml(const Report &, llvm::raw_ostream &) {}
} // namespace heapwarden
