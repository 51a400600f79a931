// Finds in the logs of CTest and Meson which test a process was.
#pragma once

#include "tool/report/model/records.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace heapwarden::report {

class TestLogs {
public:
  /// Make this before the tests start: older logs are from other runs.
  TestLogs();

  /// The tests whose command the process had, or else its nearest ancestor. Logs are looked for
  /// above its folder and its program.
  std::vector<llvm::StringRef> testsOf(const Records &records);

private:
  struct Test {
    llvm::StringRef name, folder;
  };

  void readLogsAbove(llvm::StringRef folder);
  void readCTestLog(llvm::StringRef text);
  void readMesonLog(llvm::StringRef text);

  llvm::sys::TimePoint<> start;
  llvm::StringSet<> searched, read;
  /// By command, as CTest writes it.
  llvm::StringMap<std::vector<Test>> tests;
};

} // namespace heapwarden::report
