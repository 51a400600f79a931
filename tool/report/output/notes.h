// What is said under a finding's heading, shared by every output.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// What to write instead, in a few words; empty where that is not plain.
std::string adviceOf(const Finding &finding);
/// Consequences and further facts, a sentence each.
std::vector<std::string> notesOf(const Finding &finding);

struct LabelledEvent {
  /// "allocated here, 328 bytes".
  std::string label;
  Role role;
  const Event *event;
};
/// The events that have a stack, the main one first.
std::vector<LabelledEvent> eventsOf(const Finding &finding);

/// "std::unique_ptr" or "std::shared_ptr", if one of them made this release.
llvm::StringRef smartPointerOf(const Event &release);

} // namespace heapwarden::report
