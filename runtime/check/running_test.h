// How a program shows which of its tests runs.
#pragma once

#include "runtime/event/event.h"

#include <string_view>

namespace heapwarden {

/// Call it before a stack's first block. The stack of a pool's thread says nothing of the test that
/// it works for, but each test takes the main thread to stacks that are new.
void passLandmark(Event &origin);

/// An empty name ends the last test.
void startTest(std::string_view name);

/// pytest keeps "NAME (setup)", "NAME (call)" or "NAME (teardown)" in this variable.
constexpr std::string_view pytestVariable = "PYTEST_CURRENT_TEST";
void followPytest(std::string_view value);

/// A program that one of pytest's tests starts belongs to that test.
void inheritTest(char *const *environment);

} // namespace heapwarden
