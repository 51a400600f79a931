// This process's records, as in docs/records.md: a mapped file under the gate, memory otherwise.
#pragma once

#include "runtime/platform/text.h"
#include "runtime/protocol/fields.h"
#include "runtime/protocol/statuses.h"

#include <optional>

namespace heapwarden {

using protocol::Field;
using protocol::ProcessState;
using protocol::RecordType;

/// Looks for the gate, and starts this process's log. `arguments` ends with a null.
void openLog(char *const *arguments, char *const *environment);
/// Leaves the parent's log to the parent.
void reopenLogAfterFork();

bool isUnderGate();
const char *gateFolder();
/// False in a child of vfork or clone, which shares or copies this memory but owns no log.
bool ownsLog();

/// Safe in a signal handler. `Lost` is never replaced.
void markProcess(ProcessState state);

// The rest needs Lock::Findings.

/// Changes whenever a new log is started.
uint32_t logGeneration();
std::string_view logText();

/// One record under construction.
class LogRecord {
public:
  explicit LogRecord(RecordType type);
  void add(Field field, int64_t number);
  void add(Field field, std::string_view string);
  /// `json` is copied as it is.
  void addRaw(Field field, std::string_view json);
  /// Pads the value so that it can be overwritten, and returns its place within the record.
  size_t addChangeable(Field field, const char *json);
  /// Returns the record's place in the log, unless there was no room for it.
  std::optional<size_t> commit();

private:
  Text &text;
};

void appendJsonString(Text &text, std::string_view bytes);

/// Overwrites a changeable value.
[[gnu::format(printf, 2, 3)]] void overwriteInLog(size_t place, const char *pattern, ...);

} // namespace heapwarden
