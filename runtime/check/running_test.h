// How a program says which of its tests runs.
#pragma once

#include <string_view>

namespace heapwarden {

/// An empty name ends the last test.
void startTest(std::string_view name);

/// pytest keeps "NAME (setup)", "NAME (call)" or "NAME (teardown)" in this variable.
constexpr std::string_view pytestVariable = "PYTEST_CURRENT_TEST";
void followPytest(std::string_view value);

/// A program that one of pytest's tests starts belongs to that test.
void inheritTest(char *const *environment);

} // namespace heapwarden
