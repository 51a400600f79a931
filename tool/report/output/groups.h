// Findings as people read and count them: one for each cause, with its consequences under it.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>

namespace heapwarden::report {

/// Findings with one cause: they differ in their callers, their sizes, or the lines that touch one
/// block.
struct Group {
  /// The most telling first, then one for each other line, then the rest.
  std::vector<const Finding *> paths;
  size_t lines = 1;
  /// The first path, with the counts, commands and tests of all.
  Finding total;
  /// Leaks and errors that follow from this group, at any distance.
  std::vector<Group> owned;
  uint64_t ownedBytes = 0;

  bool isOwned = false;

  /// `notesOf` the total, and what the owned leaks add.
  std::vector<std::string> notes(llvm::StringRef folder) const;
};

/// Errors in their order, then leaks, by the bytes that they hold in all.
std::vector<Group> groupFindings(const std::vector<Finding> &findings,
                                 llvm::function_ref<bool(const Finding &)> isWanted);

/// The groups that fail, for each test that showed them.
std::map<llvm::StringRef, std::vector<const Group *>>
failuresByTest(const std::vector<Group> &groups);

} // namespace heapwarden::report
