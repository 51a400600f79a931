// The part of a stack that tells one place in a program from another.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/SmallVector.h"

namespace heapwarden::report {

/// How many frames in a row tail calls may have removed.
inline constexpr size_t maxTailCalls = 4;

using Trail = llvm::SmallVector<const Frame *, 8>;

/// The frames of a finding's event that neither the compiler's choices nor the depth of a
/// recursion change: no system frames, and each function once. Empty if that event is absent, or
/// says only where the fault was noticed.
Trail trailOf(const Finding &finding, Role role);

/// Tells a frame from every other place in one build.
uint64_t locationKey(const Frame &frame);
/// The same for the line that heads a finding.
uint64_t lineKey(const Finding &finding);

/// Tells the pointers at one offset, in the blocks that one line releases, from all others.
uint64_t slotKey(const Event &release, Facts::Number offset);

} // namespace heapwarden::report
