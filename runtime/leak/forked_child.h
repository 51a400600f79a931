// A forked child has mostly touched little of the heap that it inherited. Its own blocks, every
// pointer to them and any damage that it has done lie in pages that it has written.
#pragma once

#include "runtime/heap/span.h"
#include "runtime/leak/roots.h"
#include "runtime/leak/scan.h"

namespace heapwarden {

/// True in a forked child until it forks in its turn, which makes all its pages shared again.
inline constinit bool knowsOwnPages = false;

class ChangedHeap {
public:
  /// The other threads must have stopped.
  ChangedHeap();

  /// False if the whole heap has to be looked through.
  explicit operator bool() const { return isKnown; }

  void inspectChunks() const;

  /// Whether a short way from the roots shows that there is none. If not, only the whole scan can
  /// tell.
  bool hasNoLeak(const LiveStack &own, const StoppedThreads &stopped,
                 const ScanRequest &request) const;

private:
  template <class Visit> void forEachBlock(Visit visit) const;

  /// Sorted.
  Vector<Span *> spans;
  bool isKnown = knowsOwnPages;
};

} // namespace heapwarden
