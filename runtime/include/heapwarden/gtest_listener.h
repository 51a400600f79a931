// Fails each GoogleTest test that leaks. Include this in one source file of the test program.
//
// A block counts against a test if the test allocated it and nothing reaches it once the fixture is
// destroyed, so a static that the test happens to initialise is not blamed.
#pragma once

#include <gtest/gtest.h>
#include <heapwarden/heapwarden.h>

namespace heapwarden {

class LeakListener : public testing::EmptyTestEventListener {
public:
  /// Listeners hear of a test's end in reverse order, so the printer sees this one's failure.
  static bool install() {
    static const bool installed =
        (testing::UnitTest::GetInstance()->listeners().Append(new LeakListener), true);
    return installed;
  }

private:
  void OnTestStart(const testing::TestInfo &) override { mark = heapwarden_mark(); }

  void OnTestEnd(const testing::TestInfo &test) override {
    if (heapwarden_check_leaks_since(mark))
      ADD_FAILURE_AT(test.file(), test.line())
          << "This test leaked memory; heapwarden's report is on stderr.";
  }

  unsigned mark = 0;
};

static const bool leakListenerIsInstalled = LeakListener::install();

} // namespace heapwarden
