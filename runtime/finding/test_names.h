// The names that a program gives to its tests, each for the epochs of blocks from its start on.
#pragma once

#include <cstdint>
#include <string_view>

namespace heapwarden {

/// An empty name ends the last test.
void noteTest(std::string_view name, uint32_t firstEpoch);

// These give null outside any test, and otherwise one address for the whole of a test.
const char *currentTest();
const char *testOfEpoch(uint32_t epoch);

} // namespace heapwarden
