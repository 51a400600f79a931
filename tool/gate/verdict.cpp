#include "tool/gate/verdict.h"

#include "runtime/protocol/options.h"
#include "tool/report/output/groups.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

int failedStatus(const Report &report) {
  for (const Run &run : report.runs)
    if (run.status != 0)
      return static_cast<int>(run.status);
  return 0;
}

bool hasFailures(const Report &report) {
  return llvm::any_of(report.findings, std::mem_fn(&Finding::fails));
}

std::string processesSummary(const Report &report) {
  const auto total = [&](auto countIn) {
    uint64_t sum = 0;
    for (const Run &run : report.runs)
      sum += std::invoke(countIn, run);
    return sum;
  };
  const auto entries = [&](std::vector<llvm::StringRef> Run::*list) {
    return total([list](const Run &run) { return (run.*list).size(); });
  };
  std::string text = counted(total(&Run::checked) + total(&Run::crashed), "process") + " checked";
  const auto add = [&text](const char *before, uint64_t count, const char *after) {
    if (count)
      text += before + number(count) + after;
  };
  add(" (", total(&Run::crashed), " crashed before the leak scan)");
  add(" (", total(&Run::refusedLeakScan), " turned the leak scan off)");
  add(", ", total(&Run::replaced), " more up to an exec");
  add(", ", entries(&Run::unfinished), " unfinished");
  add(", ", entries(&Run::unchecked), " not checked");
  if (const uint64_t count = entries(&Run::lost))
    text += ", " + counted(count, "gap") + " in the checks";
  return total(&Run::noLeakCheck) ? text + "; leaks were not checked (--no-leak-check)" : text;
}

std::vector<std::string> doubtsOf(const Report &report) {
  std::vector<std::string> doubts;
  if (report.runs.empty() && report.findings.empty())
    doubts.emplace_back("the report does not say that any process was checked");
  for (const Run &run : report.runs) {
    const size_t before = doubts.size();
    for (llvm::StringRef why : run.lost)
      doubts.push_back(why.str());
    if (!run.allowUnchecked)
      for (llvm::StringRef why : run.unchecked)
        doubts.push_back(why.str() + "; --allow-unchecked accepts that");
    if (!run.allowUnfinished)
      for (llvm::StringRef command : run.unfinished)
        doubts.push_back(command.str() + " was killed or still runs, so it had no final check; "
                                         "--allow-unfinished accepts that");
    // Gaps alone are no check, even where they are allowed.
    if (run.checked + run.crashed == 0 && doubts.size() == before)
      doubts.push_back(run.unfinished.empty() && run.replaced == 0
                           ? "no checked process ran under " + quoted(run.command) +
                                 "; build it with 'heapwarden COMPILER ...', or give --preload"
                           : "no checked process finished under " + quoted(run.command));
  }
  return doubts;
}

std::vector<std::string> notesOf(const Report &report) {
  std::set<llvm::StringRef> ignored;
  for (const Run &run : report.runs)
    ignored.insert(run.ignoredOptions.begin(), run.ignoredOptions.end());
  if (ignored.empty())
    return {};
  return {protocol::ignoredOptionsNote + llvm::join(ignored, " ")};
}

int statusOf(const Report &report) {
  if (hasFailures(report))
    return protocol::statusForFindings;
  if (const int status = failedStatus(report))
    return status;
  return doubtsOf(report).empty() ? 0 : protocol::statusForNoVerdict;
}

std::string summaryOf(const Report &report) {
  std::string text = findingsSummary(report) + "; " + processesSummary(report);
  if (const int status = failedStatus(report))
    return text + "; the command failed with status " + std::to_string(status);
  return statusOf(report) == protocol::statusForNoVerdict ? "no verdict: " + text : text;
}

} // namespace

std::string findingsSummary(const Report &report) {
  std::map<Kind, uint64_t> failing;
  uint64_t all = 0, leaked = 0, known = 0, suppressed = 0;
  for (const Group &group : groupFindings(report.findings, [](const Finding &) { return true; })) {
    known += group.total.status == Status::Known;
    suppressed += group.total.status == Status::Suppressed;
    if (group.total.fails()) {
      ++all;
      ++failing[group.total.kind];
    }
  }
  for (const Finding &finding : report.findings)
    if (finding.kind == Kind::Leak && finding.fails())
      leaked = llvm::SaturatingAdd(leaked, finding.bytes);
  const std::string noun = report.hasBaseline ? "new finding" : "finding";
  std::vector<std::string> byKind;
  byKind.reserve(failing.size());
  for (auto [kind, count] : failing)
    byKind.push_back(counted(count, nameOf(kind)));
  std::string text =
      all ? counted(all, noun) + " (" + llvm::join(byKind, ", ") + ")" : "no " + noun + "s";
  if (leaked)
    text += "; " + counted(leaked, "byte") + " leaked";
  if (known)
    text += "; " + number(known) + " known";
  if (suppressed)
    text += "; " + number(suppressed) + " suppressed";
  return text;
}

Verdict verdictOf(const Report &report) {
  return {statusOf(report), summaryOf(report), doubtsOf(report), notesOf(report)};
}

} // namespace heapwarden::gate
