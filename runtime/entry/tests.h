// How a program says which of its tests runs.
#pragma once

namespace heapwarden {

/// A program that one of pytest's tests starts belongs to that test.
void inheritTest(char *const *environment);

} // namespace heapwarden
