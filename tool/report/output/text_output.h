// Findings as a compiler's diagnostics.
#pragma once

#include "tool/report/output/groups.h"

#include "llvm/Support/raw_ostream.h"

namespace heapwarden::report {

class TextPrinter {
public:
  /// Paths are shown relative to `folder`.
  TextPrinter(llvm::raw_ostream &out, llvm::StringRef folder, bool colour)
      : out(out), folder(folder), colour(colour) {}

  void printGroup(const Group &group, bool withCommands);
  /// What an earlier call of `explain` has not printed of it.
  void printUnshown(const Group &group);
  void printCrash(const Crash &crash);
  /// A note at the event's line, with its stack.
  void printEvent(const Event &event, llvm::StringRef text);
  void printLine(llvm::StringRef text);
  /// The new findings, the crashes, what the filters did, and the summary line.
  void printReport(const Report &report);
  /// "heapwarden: SEVERITY: text".
  void printMessage(llvm::StringRef severity, llvm::StringRef text);
  /// Baseline entries that are gone or have grown, and the uses of suppressions.
  void printFilters(const Report &report);
  void printSummary(llvm::StringRef text);

private:
  void printFinding(const Group &group);
  void printHeading(const Frame *place, llvm::StringRef severity, llvm::StringRef text);
  /// Returns whether it could mark the call, and so show the advice.
  bool printSource(const Event &event, llvm::StringRef advice);
  void printFunction(const Event &event);
  void printCallers(const Event &event);
  void printTests(const std::vector<Group> &groups);
  void printOtherPaths(const Group &group);
  void printOtherLine(const Finding &path);
  void printOtherCallers(const Finding &path, const Finding &first);

  std::string styled(llvm::StringRef style, llvm::StringRef text) const;
  llvm::raw_ostream &line() { return out.indent(indent); }

  llvm::raw_ostream &out;
  llvm::StringRef folder;
  bool colour;
  unsigned indent = 0;
};

} // namespace heapwarden::report
