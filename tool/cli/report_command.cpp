#include "tool/cli/commands.h"

#include "tool/cli/report_files.h"
#include "tool/gate/filters.h"
#include "tool/report/judge/merge.h"

using namespace heapwarden::gate;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

llvm::Expected<int> mergeReports(const Arguments &arguments) {
  Filters filters;
  if (llvm::Error error = prepare(arguments, filters))
    return error;
  Report merged;
  for (llvm::StringRef path : arguments.operands) {
    llvm::Expected<Report> shard = loadReport(path, arguments, merged.root);
    if (!shard)
      return shard.takeError();
    if (merged.root.empty())
      merged.root = shard->root;
    for (Run &run : shard->runs) {
      run.allowUnfinished |= arguments.allowUnfinished;
      run.allowUnchecked |= arguments.allowUnchecked;
      merged.runs.push_back(std::move(run));
    }
    for (Crash &crash : shard->crashes)
      addCrash(merged.crashes, std::move(crash));
    for (Finding &finding : shard->findings)
      finding.status = finding.suppressedByProgram ? Status::Suppressed : Status::New;
    filters.suppress(shard->findings);
    mergeShard(merged.findings, std::move(shard->findings));
  }
  filters.judge(merged);
  return deliver(merged, arguments);
}

} // namespace

int reportCommand(llvm::ArrayRef<const char *> args) {
  return dispatch(ReportCommand, args, mergeReports);
}

} // namespace heapwarden::cli
