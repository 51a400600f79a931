// The processes that led to this one.
#pragma once

#include "runtime/base/function_ref.h"

#include <string_view>

namespace heapwarden {

/// From the parent outwards, for as long as `visit` returns true. A name is followed by other text.
void forEachAncestor(FunctionRef<bool(long pid, std::string_view name)> visit);

/// Logs the commands between this process and the gate: one of them may be what a test runner
/// started. Needs Lock::Findings.
void logAncestors();

} // namespace heapwarden
