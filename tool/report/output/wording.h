// The words of a finding, shared by every output.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// One sentence, cause first.
std::string messageOf(const Finding &finding);
std::string messageOf(const Crash &crash);
llvm::StringRef descriptionOf(Kind kind);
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

/// "'new Widget'", "'malloc'", "a std::vector of 'int'".
std::string makerOfBlocks(const Event &allocated);

/// The release that matches an allocating form: `free`, `delete` or `delete[]`.
llvm::StringRef releaseFor(llvm::StringRef form);
/// "std::unique_ptr" or "std::shared_ptr", if one of them made this release.
llvm::StringRef smartPointerOf(const Event &release);

/// "src/pool.cpp:31", relative to `folder`; a module and an address where there is no file.
std::string locationOf(const Frame &frame, llvm::StringRef folder);

} // namespace heapwarden::report
