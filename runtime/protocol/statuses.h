// How a checked process, and the commands, end.
#pragma once

#include "runtime/protocol/vocabulary.h"

namespace heapwarden::protocol {

constexpr int statusForFindings = 23;
constexpr int statusForNoVerdict = 125;

/// How far a process has come.
#define HEAPWARDEN_PROCESS_STATES(ROW)                                                             \
  ROW(Running, "running")                                                                          \
  ROW(Checked, "checked")                                                                          \
  ROW(Exec, "exec")                                                                                \
  ROW(Crashed, "crashed")                                                                          \
  ROW(Lost, "lost")
HEAPWARDEN_VOCABULARY(ProcessState, HEAPWARDEN_PROCESS_STATES)

} // namespace heapwarden::protocol
