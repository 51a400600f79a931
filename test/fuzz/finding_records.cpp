#include "test/fuzz/render.h"
#include "tool/report/input/record_reader.h"
#include "tool/report/symbols/symbolizer.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace heapwarden::report;
  Report report;
  const Records records = parseRecords({data, size});
  Symbolizer symbolizer;
  report.findings = symbolizer.findingsOf(records);
  if (std::optional<Crash> crash = symbolizer.crashOf(records))
    addCrash(report.crashes, std::move(*crash));
  render(std::move(report));
  return 0;
}
