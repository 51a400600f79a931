// The bytes of chunks that have been written by accesses which are reported already. Damage there
// is the same fault again; damage anywhere else has another writer.
#pragma once

#include "runtime/platform/processor.h"

namespace heapwarden {

void noteReportedWrite(Range bytes);
bool isReportedWrite(Address byte);

/// Forgets these bytes, which are about to be repaired. Returns whether any had been noted.
bool takeReportedWrites(Range bytes);

} // namespace heapwarden
