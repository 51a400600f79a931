// What is known of the test that runs, for the epochs of blocks from its start on.
#pragma once

#include <cstdint>
#include <string_view>

namespace heapwarden {

struct Event;

/// Between two tests it has neither.
struct Test {
  /// The program's own name for it.
  const char *name = nullptr;
  /// An allocation by which the main thread came to new code. Its stack has the test's body.
  Event *landmark = nullptr;
};

/// An empty name ends the last test.
void noteTest(std::string_view name, uint32_t firstEpoch);
void noteLandmark(Event &landmark, uint32_t firstEpoch);

// These give null where nothing is known, and otherwise one address for the whole of a test.
const Test *currentTest();
const Test *testOfEpoch(uint32_t epoch);

inline const char *nameOf(const Test *test) { return test ? test->name : nullptr; }

} // namespace heapwarden
