// The findings about releases.
#pragma once

#include "runtime/check/release/trial.h"

namespace heapwarden {

/// `caller` is that of the release function, where that is known.
[[gnu::cold]] void reportReleaseFault(const Trial &trial, Caller caller);

/// A write before an array's first element has changed the compiler's count.
[[gnu::cold]] void reportDamagedArrayCount(const Block &block);

} // namespace heapwarden
