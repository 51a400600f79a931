// Decides how to mend a mismatched release, or why not to. docs/findings.md lists the cases.
#pragma once

#include "tool/fix/patch.h"
#include "tool/report/model/finding.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"

namespace heapwarden::fix {

class FixPlanner {
public:
  /// A site is changed only if that suits every finding there, suppressed ones too.
  explicit FixPlanner(const std::vector<report::Finding> &findings);

  /// For a `mismatched-dealloc`. An error is the reason to decline.
  llvm::Expected<report::Fix> plan(const report::Finding &finding) const;

private:
  using Site = std::pair<llvm::StringRef, unsigned>;
  llvm::DenseMap<Site, std::vector<const report::Finding *>> atSite;
};

/// Gives each finding that can be mended its `fix`.
void attachFixes(std::vector<report::Finding> &findings);

} // namespace heapwarden::fix
