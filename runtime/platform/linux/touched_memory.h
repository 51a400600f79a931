// Reading memory of unknown state: pages may be unreadable, or vast and never touched.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/system_call.h"

namespace heapwarden {

class TouchedMemory {
public:
  /// Visits the parts of `bytes`, within one mapping, that the process may have written.
  void forEachPart(Range bytes, bool shared, FunctionRef<void(Range)> visit) const;

  /// Visits the pages of private memory that are not shared with a parent or a child. So among them
  /// are all that have been written since the last fork. False if the kernel does not tell.
  bool forEachUnsharedPage(Range pages, FunctionRef<void(Address)> visit) const;

  /// Whether untouched pages are passed over without being read.
  bool isPrecise() const { return static_cast<bool>(pageMap); }

private:
  /// The entry is null if it cannot be read.
  template <class Visit> void forEachEntry(Range bytes, Visit visit) const;

  File pageMap{"/proc/thread-self/pagemap"};
};

/// Visits the parts of anonymous memory that are not swapped out or untouched. It is much quicker
/// than `TouchedMemory` over holes, such as most of a thread's stack.
void forEachResidentPart(Range bytes, FunctionRef<void(Range)> visit);

/// Visits the pages of a shared mapping that may hold something, whoever has touched them.
void forEachPageWithContents(Range pages, FunctionRef<void(Range)> visit);

} // namespace heapwarden
