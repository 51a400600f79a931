// The baseline and the suppressions that a command judges by.
#pragma once

#include "tool/report/judge/baseline.h"
#include "tool/report/judge/suppressions.h"
#include "tool/report/model/records.h"
#include "tool/report/symbols/symbolizer.h"

namespace heapwarden::gate {

class Filters {
public:
  /// From the given files, and those that LSAN_OPTIONS and HEAPWARDEN_OPTIONS name.
  /// Relative suppression files lie in `folder`, if it is given.
  llvm::Error load(std::vector<llvm::StringRef> suppressionFiles, llvm::StringRef baselineFile,
                   llvm::StringRef folder = "");
  void setGrowthFactor(uint64_t factor) { growthFactor = factor; }
  /// Leaves a copy in the gate's folder, for checks that a process asks for while it runs.
  llvm::Error share(llvm::StringRef folder) const;
  llvm::Error loadShared(llvm::StringRef folder);

  /// One process's findings, suppressed by its own list and by these. If its own list is bad,
  /// `whyNoVerdict` says so.
  std::vector<report::Finding> findingsOf(const report::Records &records,
                                          std::string &whyNoVerdict);
  std::optional<report::Crash> crashOf(const report::Records &records) {
    return symbolizer.crashOf(records);
  }
  report::Symbolizer &profileSymbols() { return profileSymbolizer; }
  void suppress(std::vector<report::Finding> &findings) { suppressions.apply(findings); }

  /// Sorts and words merged findings, and compares them with the baseline.
  void judge(report::Report &report) const;

private:
  llvm::Error addSuppressions(llvm::StringRef path);
  llvm::Error setBaseline(llvm::StringRef path);

  report::Symbolizer symbolizer, profileSymbolizer{report::SystemDetail::ExportedNames};
  report::Suppressions suppressions;
  std::vector<std::string> suppressionPaths;
  std::string suppressionsText, baselineText;
  std::optional<report::Report> baseline;
  uint64_t growthFactor = report::defaultGrowthFactor;
};

} // namespace heapwarden::gate
