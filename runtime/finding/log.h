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

/// Starts an empty log, and says whether the gate, if there is one, will find it.
bool openLog(bool hasGate);

/// Whether the log is a file that the gate will read.
bool isUnderGate();

/// Leaves the parent's log to the parent, and starts another. If the gate will find no trace of
/// that, the parent's counts a lost child.
void reopenLogAfterFork(bool hasGate);
/// A child that was made by no call of the C library still maps its parent's log. It counts as
/// lost.
void leaveLogIfCopied();

/// Says where the process's record has these two values.
void setProcessPlaces(size_t state, size_t lostChildren);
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
