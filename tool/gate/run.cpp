#include "tool/gate/run.h"

#include "runtime/protocol/gate.h"
#include "tool/gate/census.h"
#include "tool/gate/file_server.h"
#include "tool/gate/pools.h"
#include "tool/gate/process_tree.h"
#include "tool/gate/records_folder.h"
#include "tool/report/input/test_logs.h"
#include "tool/report/judge/merge.h"
#include "tool/report/symbols/profile_sites.h"
#include "tool/support/files.h"
#include "tool/support/installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <sys/prctl.h>

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

void addToList(const char *variable, StringRef entry, bool first) {
  const StringRef old = std::getenv(variable);
  const std::string list = (first ? entry + ":" + old : old + ":" + entry).str();
  setenv(variable, StringRef(list).trim(':').str().c_str(), /*overwrite=*/1);
}

llvm::Error preloadRuntime() {
  const std::string path = installedPath("lib/libheapwarden.so");
  if (!llvm::sys::fs::exists(path))
    return failure("--preload needs '" + path + "', which is missing");
  if (path.find_first_of(":;") != std::string::npos)
    return failure("the loader cannot preload '" + path + "', whose path holds ':' or ';'");
  // LD_PRELOAD splits at spaces, with no escape, and LD_LIBRARY_PATH does not.
  const bool hasSpace = StringRef(path).contains(' ');
  if (hasSpace)
    addToList("LD_LIBRARY_PATH", llvm::sys::path::parent_path(path), /*first=*/false);
  addToList("LD_PRELOAD", hasSpace ? llvm::sys::path::filename(path) : path, /*first=*/true);
  return llvm::Error::success();
}

/// Without these, a process that has lost the environment would be checked by nobody.
llvm::Error openWaysToGate(const RecordsFolder &folder, FileServer &server) {
  const std::string name = std::string(protocol::gateNamePrefix) + llvm::utohexstr(folder.key());
  if (prctl(PR_SET_NAME, name.c_str()) != 0)
    return failure("cannot take its name: " + llvm::sys::StrError());
  if (llvm::Error error = folder.holdDescriptor())
    return error;
  return server.start(folder);
}

} // namespace

llvm::Expected<Report> runGate(const RunOptions &options, Filters &filters) {
  if (llvm::Error error = options.preload ? preloadRuntime() : llvm::Error::success())
    return error;
  TestLogs testLogs;
  if (options.noLeakCheck)
    addToList("HEAPWARDEN_OPTIONS", "leaks=0", /*first=*/false);
  if (options.profile)
    addToList("HEAPWARDEN_OPTIONS", "profile=1", /*first=*/false);
  turnPoolsOff(options.command.front());
  RecordsFolder folder;
  if (llvm::Error error = folder.create())
    return error;
  if (llvm::Error error = filters.share(folder.path()))
    return error;

  Report report;
  Run &run = report.runs.emplace_back();
  FileServer server;
  llvm::Expected<TreeOutcome> outcome = runProcessTree(
      options.command, std::chrono::duration<double>(options.graceSeconds), folder.key(), [&] {
        if (llvm::Error error = openWaysToGate(folder, server))
          run.lost.push_back(intern("some processes may not have found the gate, which " +
                                    toString(std::move(error))));
      });
  if (!outcome)
    return outcome.takeError();
  std::vector<RunningProcess> survivors;
  if (outcome->hasSurvivors && (survivors = runningChildren()).empty())
    survivors.emplace_back();
  if (server.stop())
    run.lost.emplace_back("a process asked the gate for a file for its records, and got none");
  for (const pid_t process : outcome->unrecorded)
    run.unchecked.push_back(intern("process " + std::to_string(process) +
                                   " could write no records: it is set-user-ID, or its sandbox "
                                   "hides both TMPDIR and the gate's socket"));

  run.command = shownCommand(options.command);
  run.status = outcome->status;
  run.allowUnfinished = options.allowUnfinished;
  run.allowUnchecked = options.allowUnchecked;
  run.noLeakCheck = options.noLeakCheck;
  Census census(run, options.preload);
  census.addSpawn({static_cast<uint64_t>(outcome->pid), options.command});
  llvm::Error error = folder.forEachProcess([&](Records records) {
    // A process that has lost the environment has scanned all the same. Only leaks refer to other
    // findings by their place in the list.
    if (options.noLeakCheck)
      std::erase_if(records.findings,
                    [](const FindingRecord &record) { return record.finding.countsBlocks(); });
    std::string badSuppressions;
    std::vector<Finding> findings = filters.findingsOf(records, badSuppressions);
    census.add(records, badSuppressions);
    const StringRef command = findings.empty() ? "" : shownCommand(records.command);
    for (Finding &finding : findings) {
      finding.commands = {command};
      if (finding.tests.empty())
        finding.tests = testLogs.testsOf(records);
    }
    append(report.findings, std::move(findings));
    if (records.hasProfile())
      addProfile(report, profileOf(records, filters.profileSymbols()));
    if (std::optional<Crash> crash = filters.crashOf(records)) {
      crash->command = shownCommand(records.command);
      addCrash(report.crashes, std::move(*crash));
    }
  });
  census.close(survivors);
  if (error)
    run.lost.push_back(intern(toString(std::move(error))));
  return report;
}

} // namespace heapwarden::gate
