// Findings as people read them: by site and type, with owned leaks under their owner.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace heapwarden::report {

/// Findings that differ only in their callers.
struct Group {
  std::vector<const Finding *> paths;
  /// The first path, with the counts and commands of all.
  Finding total;
  /// Leaks that follow from this group, at any distance.
  std::vector<Group> owned;
  uint64_t ownedBytes = 0;

  bool isOwned = false;

  /// `notesOf` the total, and what the owned leaks add.
  std::vector<std::string> notes(llvm::StringRef folder) const;
};

/// Errors in their order, then leaks, by the bytes that they hold in all.
std::vector<Group> groupFindings(const std::vector<Finding> &findings,
                                 llvm::function_ref<bool(const Finding &)> isWanted);

} // namespace heapwarden::report
