#include "tool/report/judge/suppressions.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  using namespace heapwarden::report;
  std::vector<Finding> findings(2);
  Event &made = findings[0].events[Allocated].emplace();
  made.form = Operation("new");
  made.type = "Widget";
  made.stack = {{"cache::fill(std::__cxx11::basic_string<char>)", "/src/cache.cpp", "libfoo.so"}};
  findings[1].owners = {0};

  Suppressions suppressions;
  const bool isRefused = llvm::errorToBool(suppressions.add({data, size}, "input"));
  suppressions.apply(findings);
  if (isRefused && (findings[0].status != Status::New || !suppressions.uses().empty()))
    llvm::report_fatal_error("a refused file has an effect");
  if (findings[0].status == Status::Suppressed && findings[1].status != Status::Suppressed)
    llvm::report_fatal_error("a suppressed block does not cover what it owns");
  return 0;
}
