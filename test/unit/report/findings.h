// Findings for tests, written briefly.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::report {

/// `stack` is like "load:12 main:30", all in one file. A `/TEXT` after a line stands for its
/// statement, and a last `...` cuts the stack.
inline Event eventAt(llvm::StringRef stack, llvm::StringRef form = "malloc") {
  Event event;
  event.form = Operation(form);
  event.cut = stack.consume_back(" ...");
  for (llvm::StringRef word : llvm::split(stack, ' ')) {
    const auto [place, statement] = word.split('/');
    Frame &frame = event.stack.emplace_back();
    frame.function = place.split(':').first;
    frame.file = "/src/a.c";
    frame.origin = Origin::User;
    place.split(':').second.getAsInteger(10, frame.line);
    frame.statement = statement.empty() ? 0 : llvm::hash_value(statement) | 1;
  }
  return event;
}

inline Finding leakAt(llvm::StringRef stack, uint64_t blocks = 1) {
  Finding leak;
  leak.blocks = blocks;
  leak.bytes = 8 * blocks;
  leak.events[Allocated] = eventAt(stack);
  return leak;
}

/// Without a stack for the access, only its damage was seen.
inline Finding overrunAt(llvm::StringRef stack, Access access = Access::Write) {
  Finding overrun = leakAt("make:1 main:2");
  overrun.kind = Kind::Overrun;
  overrun.facts.access = access;
  if (!stack.empty())
    overrun.events[Accessed] = eventAt(stack, "");
  return overrun;
}

/// A letter for each finding: `n`ew, `k`nown or `s`uppressed.
inline std::string statusesOf(const std::vector<Finding> &findings) {
  std::string letters;
  for (const Finding &finding : findings)
    letters += statusNames[static_cast<size_t>(finding.status)].front();
  return letters;
}

} // namespace heapwarden::report
