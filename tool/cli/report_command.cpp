#include "tool/cli/commands.h"

#include "tool/cli/console.h"
#include "tool/cli/report_files.h"
#include "tool/gate/filters.h"
#include "tool/report/judge/merge.h"
#include "tool/report/output/profile_text.h"

using namespace heapwarden::gate;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

llvm::Error compareProfiles(const Report &report, const Arguments &arguments) {
  llvm::Expected<Report> earlier = loadReport(arguments.compare, arguments, report.root);
  if (!earlier)
    return earlier.takeError();
  if (earlier->profiles.empty() || report.profiles.empty())
    return failure("'" +
                   (report.profiles.empty() ? arguments.operands.front() : arguments.compare) +
                   "' has no profile to compare; 'heapwarden run --profile' records one");
  // Of several processes, the same program is compared.
  const Profile &after = *report.profiles.front();
  const auto same = llvm::find_if(earlier->profiles,
                                  [&](const auto &each) { return each->command == after.command; });
  Console console;
  ProfilePrinter(console, currentFolder())
      .printComparison(same == earlier->profiles.end() ? *earlier->profiles.front() : **same,
                       after);
  return llvm::Error::success();
}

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
    for (std::shared_ptr<Profile> &profile : shard->profiles)
      addProfile(merged, std::move(profile));
    for (Crash &crash : shard->crashes)
      addCrash(merged.crashes, std::move(crash));
    for (Finding &finding : shard->findings)
      finding.status = finding.suppressedByProgram ? Status::Suppressed : Status::New;
    filters.suppress(shard->findings);
    mergeShard(merged.findings, std::move(shard->findings));
  }
  filters.judge(merged);
  if (llvm::Error error =
          arguments.compare.empty() ? llvm::Error::success() : compareProfiles(merged, arguments))
    return error;
  return deliver(merged, arguments);
}

} // namespace

int reportCommand(llvm::ArrayRef<const char *> args) {
  return dispatch(ReportCommand, args, mergeReports);
}

} // namespace heapwarden::cli
