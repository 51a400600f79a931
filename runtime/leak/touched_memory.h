// Reading memory of unknown state: pages may be unreadable, or vast and never touched.
#pragma once

#include "runtime/os/function_ref.h"
#include "runtime/os/memory_map.h"
#include "runtime/os/system_call.h"

namespace heapwarden {

class TouchedMemory {
public:
  /// Visits the parts of `bytes`, within one mapping, that the process may have written.
  void forEachPart(Range bytes, bool shared, FunctionRef<void(Range)> visit) const;

  /// Whether untouched pages are passed over without being read.
  bool isPrecise() const { return static_cast<bool>(pageMap); }

private:
  File pageMap{"/proc/thread-self/pagemap"};
};

} // namespace heapwarden
