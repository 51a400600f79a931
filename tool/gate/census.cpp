#include "tool/gate/census.h"

#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

using protocol::LeakScan;

constexpr size_t maxCommandBytes = 500;
constexpr const char *whyNotPreloaded = "is static or set-user-ID, or LD_PRELOAD did not reach it";

std::string nameOf(uint64_t pid, llvm::ArrayRef<StringRef> command) {
  return (pid ? "process " + std::to_string(pid) : "a process") +
         (command.empty() ? "" : " (" + shownCommand(command).str() + ")");
}

void note(std::vector<StringRef> &list, const llvm::Twine &text) {
  list.push_back(intern(text.str()));
}

} // namespace

StringRef shownCommand(llvm::ArrayRef<StringRef> words) {
  const std::string command = shellCommand(words);
  return intern(command.size() > maxCommandBytes ? command.substr(0, maxCommandBytes) + "..."
                                                 : command);
}

void Census::add(const Records &records, StringRef badSuppressions) {
  const std::string name = nameOf(records.pid, records.command);
  const bool isSuccessor = pendingExec && pendingExec->pid == records.pid && !records.isForked;
  endExec(isSuccessor);
  if (!isSuccessor && !records.isForked)
    started.insert(records.pid);
  llvm::append_range(spawns, records.spawns);
  for (StringRef option : llvm::split(records.ignoredOptions, ' '))
    if (!option.empty())
      ignoredOptions.insert(option);

  if (records.state != ProcessState::Lost && !records.damage.empty())
    note(run.lost, "the records of " + name + " are damaged at line " + records.damage);
  if (records.lostChildren)
    note(run.lost, name + " forked " + counted(records.lostChildren, "process") +
                       " that could not write records");
  if (!badSuppressions.empty())
    note(run.lost, name + ": " + badSuppressions);
  if (records.state == ProcessState::Lost)
    note(run.lost, name + " could not write its records; it lacked memory, or room in TMPDIR");
  else if (records.allocator != protocol::Allocator::Heapwarden)
    note(run.unchecked, name + " has another allocator, so nothing in it was checked; link the "
                               "executable with heapwarden, or give --preload");
  else
    addEnding(records, name);
}

void Census::addEnding(const Records &records, const std::string &name) {
  if (records.state == ProcessState::Running) {
    note(run.unfinished, name);
    unfinished.insert(records.pid);
  } else if (records.state == ProcessState::Exec || records.state == ProcessState::ExecPreloaded) {
    pendingExec = {records.pid, name, records.state == ProcessState::ExecPreloaded};
    // A forked child has no scan there if it cannot tell its own pages from its parent's.
    if (records.leakScan != LeakScan::NotReached)
      addLeakScan(records, name);
  } else if (records.state == ProcessState::Crashed) {
    ++run.crashed;
  } else if (addLeakScan(records, name)) {
    ++run.checked;
    run.refusedLeakScan += records.leakScan == LeakScan::OffByProgram;
  }
}

bool Census::addLeakScan(const Records &records, const std::string &name) {
  const char *obstacle = obstacleTo(records.leakScan);
  if (!obstacle && records.threads != protocol::OtherThreads::Stopped)
    obstacle = obstacleTo(LeakScan::ThreadRuns);
  if (!obstacle && records.leakScan == LeakScan::OffByOption && !run.noLeakCheck)
    obstacle = "HEAPWARDEN_OPTIONS, ASAN_OPTIONS or LSAN_OPTIONS turned it off; --no-leak-check "
               "accepts that";
  if (obstacle)
    note(run.lost, name + " had no leak scan: " + obstacle);
  return !obstacle;
}

/// A process that goes on as another checked program counts once, as that one.
void Census::endExec(bool hasCheckedSuccessor) {
  if (pendingExec && !hasCheckedSuccessor) {
    ++run.replaced;
    if (expectsAllChecked && !pendingExec->isPreloaded)
      note(run.unchecked,
           pendingExec->name + " went on as a program that was not checked: it " + whyNotPreloaded);
  }
  pendingExec.reset();
}

void Census::close(llvm::ArrayRef<RunningProcess> survivors) {
  endExec(/*hasCheckedSuccessor=*/false);
  for (const SpawnRecord &spawn : spawns) {
    if (const auto found = started.find(spawn.pid); found != started.end())
      started.erase(found);
    else if (expectsAllChecked)
      note(run.unchecked,
           nameOf(spawn.pid, spawn.command) + " was not checked: it " + whyNotPreloaded);
  }
  // One that is not checked itself may yet start a test.
  for (const RunningProcess &survivor : survivors)
    if (!unfinished.contains(survivor.pid))
      note(run.unfinished, nameOf(survivor.pid, std::vector<StringRef>(survivor.command.begin(),
                                                                       survivor.command.end())));
  run.ignoredOptions.assign(ignoredOptions.begin(), ignoredOptions.end());
}

} // namespace heapwarden::gate
