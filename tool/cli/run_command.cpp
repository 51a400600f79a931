#include "tool/cli/commands.h"

#include "tool/cli/report_files.h"
#include "tool/gate/run.h"
#include "tool/gate/watch_command.h"
#include "tool/report/judge/merge.h"

#include <cerrno>

using llvm::StringRef;
using namespace heapwarden::gate;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

llvm::Expected<int> runAndJudge(const Arguments &arguments) {
  Filters filters;
  if (llvm::Error error = prepare(arguments, filters))
    return error;
  llvm::Expected<Report> report =
      runGate({arguments.operands, arguments.preload, arguments.allowUnfinished,
               arguments.allowUnchecked, arguments.noLeakCheck, arguments.graceSeconds,
               arguments.profile || !arguments.massif.empty()},
              filters);
  if (!report)
    return report.takeError();
  mergeRepeats(report->findings);

  std::vector<StringRef> again = {program_invocation_name, "run"};
  if (arguments.preload)
    again.emplace_back("--preload");
  again.emplace_back("--");
  llvm::append_range(again, arguments.operands);
  setWatchCommands(report->findings, again);

  filters.judge(*report);
  report->root = rootOf(*report, arguments);
  return deliver(*report, arguments);
}

} // namespace

int runCommand(llvm::ArrayRef<const char *> args) {
  return dispatch(RunCommand, args, runAndJudge);
}

} // namespace heapwarden::cli
