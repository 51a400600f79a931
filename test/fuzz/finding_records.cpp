#include "test/fuzz/render.h"
#include "tool/report/input/record_reader.h"
#include "tool/report/symbols/symbolizer.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace heapwarden::report;
  Report report;
  report.findings = Symbolizer().findingsOf(parseRecords({data, size}));
  render(std::move(report));
  return 0;
}
