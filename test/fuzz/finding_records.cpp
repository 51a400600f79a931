#include "test/fuzz/render.h"
#include "tool/report/symbolizer.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace heapwarden;
  Report report;
  report.findings = Symbolizer().findingsOf(parseRecords({data, size}));
  render(std::move(report));
  return 0;
}
