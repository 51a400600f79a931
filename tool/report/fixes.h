// Decides how to mend a mismatched release, or why not to. docs/findings.md lists the cases.
#pragma once

#include "tool/report/finding.h"
#include "tool/report/patch.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"

namespace heapwarden {

struct Fix {
  llvm::StringRef path;
  const SourceFile *file = nullptr;
  SourceEdits edits;
};

class FixPlanner {
public:
  /// A site is changed only if that suits every finding there, suppressed ones too.
  explicit FixPlanner(const std::vector<Finding> &findings);

  /// For a `mismatched-dealloc`. An error is the reason to decline.
  llvm::Expected<Fix> plan(const Finding &finding) const;

private:
  using Site = std::pair<llvm::StringRef, unsigned>;
  llvm::DenseMap<Site, std::vector<const Finding *>> atSite;
};

} // namespace heapwarden
