#include "tool/cli/commands.h"

#include "runtime/protocol/gate.h"
#include "tool/cli/arguments.h"
#include "tool/cli/console.h"
#include "tool/gate/filters.h"
#include "tool/gate/verdict.h"
#include "tool/gate/watch_command.h"
#include "tool/report/input/record_reader.h"
#include "tool/report/judge/merge.h"
#include "tool/report/output/profile_text.h"
#include "tool/report/symbols/profile_sites.h"

#include <csignal>

using namespace heapwarden::gate;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

void print(const Report &report, bool withSummary) {
  Console console;
  const auto isNew = [](const Finding &each) { return each.status == Status::New; };
  for (const Group &group : groupFindings(report.findings, isNew))
    console.printUnshown(group);
  for (const Crash &crash : report.crashes)
    console.printCrash(crash);
  ProfilePrinter(console, currentFolder()).printProfiles(report);
  if (!withSummary)
    return;
  console.printFilters(report);
  console.printSummary(findingsSummary(report));
}

void printRequest(const Records &records, const Arguments &arguments) {
  Symbolizer symbolizer(SystemDetail::ExportedNames);
  Console console;
  if (arguments.snapshot && !records.samples.empty())
    ProfilePrinter(console, currentFolder()).printSnapshot(*profileOf(records, symbolizer));
  for (auto [id, role, label] :
       {std::tuple(records.describedRelease, Released, "released here"),
        std::tuple(records.describedAllocation, Allocated, "allocated here")})
    if (arguments.description && records.events.contains(id))
      console.printEvent(symbolizer.eventOf(id, records, role), label);
}

llvm::Expected<int> explain(const Arguments &arguments) {
  // Without a reader for the text, the status still counts.
  std::signal(SIGPIPE, SIG_IGN);
  llvm::Expected<std::string> text = readRecordsText(STDIN_FILENO);
  if (!text)
    return text.takeError();
  const Records records = parseRecords(*text);
  if (!records.damage.empty())
    return failure("<stdin>:" + records.damage);
  if (arguments.snapshot || arguments.description) {
    printRequest(records, arguments);
    return 0;
  }
  Filters filters;
  const llvm::StringRef gate = std::getenv(protocol::gateVariable);
  if (llvm::Error error =
          gate.empty() ? filters.load(arguments.suppressions, arguments.baseline, records.cwd)
                       : filters.loadShared(gate))
    return error;

  Report report;
  std::string badSuppressions;
  report.findings = filters.findingsOf(records, badSuppressions);
  if (!badSuppressions.empty())
    return failure(badSuppressions);
  for (auto [finding, record] : llvm::zip(report.findings, records.findings))
    finding.shown = record.id < arguments.from;
  // A repeat of a finding that was shown is not shown again, and is a finding all the same.
  const bool hasUnshown = llvm::any_of(report.findings, [](const Finding &finding) {
    return finding.fails() && !finding.shown && !finding.countsBlocks();
  });
  if (std::optional<Crash> crash = filters.crashOf(records))
    report.crashes = {std::move(*crash)};
  if (arguments.final && records.hasProfile())
    addProfile(report, profileOf(records, filters.profileSymbols()));
  mergeRepeats(report.findings);
  setWatchCommands(report.findings, records.command);
  filters.judge(report);

  print(report, arguments.final && !report.findings.empty());

  const bool fails = llvm::any_of(report.findings, [&](const Finding &finding) {
    return finding.fails() &&
           (arguments.final || !finding.shown || (hasUnshown && !finding.countsBlocks()));
  });
  return fails ? protocol::statusForFindings : 0;
}

} // namespace

int explainCommand(llvm::ArrayRef<const char *> args) {
  return dispatch(ExplainCommand, args, explain);
}

} // namespace heapwarden::cli
