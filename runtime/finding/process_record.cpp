#include "runtime/finding/process_record.h"

#include "runtime/finding/gate_link.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"

namespace heapwarden {
namespace {

constinit Allocator allocator = Allocator::Other;
// Copies, for forked children. Programs write over their arguments.
constinit std::string_view command = "[]";
constinit std::string_view defaultSuppressions;
constinit std::string_view ignoredOptions;

constinit bool hasGate = false;
constinit int owner = 0;

/// Where the changeable values are in the log; 0 if the record could not be written.
struct Places {
  size_t threads = 0;
  size_t leakScan = 0;
};
constinit Places places;

std::string_view lastingCopy(std::string_view text) {
  return text.empty() ? "" : copyPermanent(text.data(), text.size());
}

/// As a JSON array.
void appendCommand(Text &text, char *const *arguments, size_t mostArguments = SIZE_MAX) {
  text.append("[");
  for (size_t index = 0; arguments && arguments[index] && index < mostArguments; ++index) {
    text.append(index ? "," : "");
    appendJsonString(text, arguments[index]);
  }
  text.append("]");
}

void writeProcessRecord(bool isForked) {
  constinit static char workingFolder[PATH_MAX] = {};
  systemCall(SYS_getcwd, workingFolder, sizeof workingFolder);
  owner = processId();
  LogRecord record(RecordType::Process);
  record.add(Field::Format, 1);
  const size_t statePlace = record.addChangeable(Field::State, "\"running\"");
  record.add(Field::Allocator, wordFor(allocator));
  const size_t lostChildrenPlace = record.addChangeable(Field::LostChildren, "0");
  const Places written{record.addChangeable(Field::Threads, "\"running\""),
                       record.addChangeable(Field::LeakScan, "\"not-reached\"")};
  record.add(Field::Pid, owner);
  if (isForked)
    record.addRaw(Field::Forked, "true");
  record.addRaw(Field::Command, command);
  record.add(Field::Cwd, workingFolder);
  for (const auto &[field, text] : {std::pair(Field::DefaultSuppressions, defaultSuppressions),
                                    {Field::SuppressionsFile, options.lsanSuppressions},
                                    {Field::IgnoredOptions, ignoredOptions}})
    if (!text.empty())
      record.add(field, text);
  const bool isWritten = record.commit().has_value();
  if (isWritten)
    setProcessPlaces(statePlace, lostChildrenPlace);
  places = isWritten ? written : Places{};
}

} // namespace

void startRecords(const ProcessFacts &facts, char *const *environment) {
  Text json;
  appendCommand(json, facts.arguments);
  command = lastingCopy(json.view());
  allocator = facts.allocator;
  defaultSuppressions = lastingCopy(facts.defaultSuppressions);
  ignoredOptions = lastingCopy(facts.ignoredOptions);
  hasGate = findGate(environment);
  if (!openLog(hasGate))
    warn("cannot reach the gate or its folder '%s', so it does not cover this process",
         gateFolder());
  writeProcessRecord(/*isForked=*/false);
}

void restartRecordsAfterFork() {
  reopenLogAfterFork(hasGate);
  writeProcessRecord(/*isForked=*/true);
}

bool ownsRecords() { return owner == processId(); }

void markCoverage(OtherThreads threads, LeakScan scan) {
  if (!places.threads)
    return;
  overwriteInLog(places.threads, "\"%s\"", wordFor(threads));
  overwriteInLog(places.leakScan, "\"%s\"", wordFor(scan));
}

size_t recordSpawn(int pid, char *const *arguments) {
  // Enough to tell the reader which command it was.
  constexpr size_t mostArguments = 4;
  const Locked locked(Lock::Findings);
  Text json;
  appendCommand(json, arguments, mostArguments);
  LogRecord record(RecordType::Spawn);
  record.add(Field::Pid, pid);
  record.addRaw(Field::Command, json.overflowed() ? "[]" : json.view());
  const size_t failedPlace = record.addChangeable(Field::Failed, "false");
  const std::optional<size_t> place = record.commit();
  return place ? *place + failedPlace : 0;
}

void retractSpawn(size_t place) {
  const Locked locked(Lock::Findings);
  if (place)
    overwriteInLog(place, "true");
}

} // namespace heapwarden
