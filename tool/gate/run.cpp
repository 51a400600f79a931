#include "tool/gate/run.h"

#include "tool/gate/process_tree.h"
#include "tool/gate/records_folder.h"
#include "tool/report/input/test_logs.h"
#include "tool/report/judge/merge.h"
#include "tool/support/files.h"
#include "tool/support/installation.h"
#include "tool/support/plain_text.h"

#include <set>

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

constexpr size_t maxCommandBytes = 500;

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

StringRef shownCommand(llvm::ArrayRef<StringRef> words) {
  const std::string command = shellCommand(words);
  return intern(command.size() > maxCommandBytes ? command.substr(0, maxCommandBytes) + "..."
                                                 : command);
}

/// Sums up how the processes ended.
class Census {
public:
  explicit Census(Run &run) : run(run) {}

  void add(const Records &records, StringRef badSuppressions) {
    const std::string name =
        "process " + std::to_string(records.pid) +
        (records.command.empty() ? "" : " (" + shownCommand(records.command).str() + ")");
    const auto lose = [&](const llvm::Twine &why) { run.lost.push_back(intern(why.str())); };
    if (records.state == ProcessState::Lost)
      lose(
          name +
          " could not write its records or finish its checks; it lacked memory, or room in TMPDIR");
    else if (!records.damage.empty())
      lose("the records of " + name + " are damaged at line " + records.damage);
    if (records.lostChildren)
      lose(name + " forked " + counted(records.lostChildren, "process") +
           " that could not write records");
    if (!badSuppressions.empty())
      lose(name + ": " + badSuppressions);

    run.checked += records.state == ProcessState::Checked;
    run.crashed += records.state == ProcessState::Crashed;
    if (records.state == ProcessState::Running)
      run.unfinished.push_back(intern(name));
    // A process that goes on as another checked program counts once, as that one.
    if (records.state == ProcessState::Exec)
      replaced.insert(records.pid);
    else
      replaced.erase(records.pid);
    run.replaced = replaced.size();
  }

private:
  Run &run;
  std::set<uint64_t> replaced;
};

} // namespace

llvm::Expected<Report> runGate(const RunOptions &options, Filters &filters) {
  if (llvm::Error error = options.preload ? preloadRuntime() : llvm::Error::success())
    return error;
  TestLogs testLogs;
  RecordsFolder folder;
  if (llvm::Error error = folder.create())
    return error;
  if (llvm::Error error = filters.share(folder.path()))
    return error;
  llvm::Expected<int> status =
      runProcessTree(options.command, std::chrono::duration<double>(options.graceSeconds),
                     [&] { folder.holdDescriptor(); });
  if (!status)
    return status.takeError();

  Report report;
  Run &run = report.runs.emplace_back();
  run.command = shownCommand(options.command);
  run.status = *status;
  run.allowUnfinished = options.allowUnfinished;
  Census census(run);
  llvm::Error error = folder.forEachProcess([&](const Records &records) {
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
    if (std::optional<Crash> crash = filters.crashOf(records)) {
      crash->command = shownCommand(records.command);
      addCrash(report.crashes, std::move(*crash));
    }
  });
  if (error)
    run.lost.push_back(intern(toString(std::move(error))));
  return report;
}

} // namespace heapwarden::gate
