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
  ROW(ExecPreloaded, "exec-preloaded")                                                             \
  ROW(Crashed, "crashed")                                                                          \
  ROW(Lost, "lost")
HEAPWARDEN_VOCABULARY(ProcessState, HEAPWARDEN_PROCESS_STATES)

/// Whose malloc a process has. With another's, nothing in it is checked.
#define HEAPWARDEN_ALLOCATORS(ROW)                                                                 \
  ROW(Other, "other")                                                                              \
  ROW(Heapwarden, "heapwarden")
HEAPWARDEN_VOCABULARY(Allocator, HEAPWARDEN_ALLOCATORS)

/// What the other threads did during the final checks.
#define HEAPWARDEN_OTHER_THREADS(ROW)                                                              \
  ROW(Running, "running")                                                                          \
  ROW(Stopped, "stopped")
HEAPWARDEN_VOCABULARY(OtherThreads, HEAPWARDEN_OTHER_THREADS)

/// Whether the final leak scan ran, or why not.
#define HEAPWARDEN_LEAK_SCANS(ROW)                                                                 \
  ROW(NotReached, "not-reached")                                                                   \
  ROW(Done, "done")                                                                                \
  ROW(OffByOption, "off-by-option")                                                                \
  ROW(OffByProgram, "off-by-program")                                                              \
  ROW(BadOption, "bad-option")                                                                     \
  ROW(InsideRuntime, "inside-runtime")                                                             \
  ROW(ThreadRuns, "thread-runs")                                                                   \
  ROW(NoMemory, "no-memory")                                                                       \
  ROW(UnknownLibrary, "unknown-library")
HEAPWARDEN_VOCABULARY(LeakScan, HEAPWARDEN_LEAK_SCANS)

/// Why a scan that was wanted could not run, or null. A program says this itself where no gate
/// does.
constexpr const char *obstacleTo(LeakScan scan) {
  switch (scan) {
  case LeakScan::Done:
  case LeakScan::OffByOption:
  case LeakScan::OffByProgram:
    return nullptr;
  case LeakScan::NotReached:
    return "it was never started";
  case LeakScan::BadOption:
    return "a bad option ended the process at its start";
  case LeakScan::InsideRuntime:
    return "a signal handler ended the process in the middle of heapwarden's own work";
  case LeakScan::ThreadRuns:
    return "a thread could not be stopped; it blocks signal 33, or a debugger holds it";
  case LeakScan::NoMemory:
    return "there was not enough memory";
  case LeakScan::UnknownLibrary:
    break;
  }
  return "this C library keeps its threads or runs its exit handlers in an unknown way";
}

} // namespace heapwarden::protocol
