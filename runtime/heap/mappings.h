// Blocks with a private mapping of their own.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/heap/span.h"

namespace heapwarden {

/// Each returns a span whose record is unused, or null. A reused mapping is not zeroed.
Span *takeMapping(size_t size, size_t alignment, size_t spare, bool &zeroed);
Span *takeFencedMapping(size_t size, size_t alignment);

/// Makes room for a block of `size`, which may move unless released blocks wait for sweeps.
bool resizeMapping(Span &span, size_t size);

/// Makes the span a fenced one that is wholly inaccessible.
void sealMapping(Span &span);

/// For when addresses become scarce: each sealed span keeps only its start.
void shortenSealedMappings();

/// Takes back a span whose block is released. It is kept for reuse, or unmapped.
void recycleMapping(Span &span);

/// Unmaps all that are kept for reuse. False if there were none.
bool dropKeptMappings();

/// Whether a released mapping of this size is worth keeping accessible.
bool isKeepable(const Span &span);

struct MappingTotals {
  size_t count = 0;
  /// Of those, the ones without guard pages, and the ones with that are not sealed.
  size_t unfencedCount = 0;
  size_t fencedCount = 0;
  /// Without the sealed ones, which hold little but addresses.
  size_t bytes = 0;
};
MappingTotals mappingTotals();

/// Call this only while no other thread can run, or with Lock::Mappings.
void forEachMappedSpan(FunctionRef<void(Span &)> visit);

} // namespace heapwarden
