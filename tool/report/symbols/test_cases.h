// Reads off a stack which case of a GoogleTest, Catch2 or doctest program it belongs to.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// "Server.Missing", or the title of a TEST_CASE; empty if no frame is the body of a test.
llvm::StringRef testCaseOf(const Event &event);

} // namespace heapwarden::report
