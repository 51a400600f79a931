#include "test/fuzz/render.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace heapwarden::report;
  if (std::optional<Report> report = llvm::expectedToOptional(parseReport({data, size}, "input")))
    render(std::move(*report));
  return 0;
}
