// One reporter for each way in which a release can be wrong.
#pragma once

#include "runtime/event/event.h"
#include "runtime/finding/finding.h"

namespace heapwarden {

/// `block` is blockAt(pointer), which is released or absent: a double or an invalid free.
[[gnu::cold]] void reportReleaseOfNoBlock(const Block &block, Address pointer, Event &release);

/// The pointer is not where the block starts. The block stays allocated.
[[gnu::cold]] void reportReleaseInside(const Block &block, Address pointer, Event &release);

/// `block` is absent for an object in a class's pool.
[[gnu::cold]] void reportMismatch(const Block &block, Address pointer, Event &origin,
                                  Event &release);

/// `cause` is one of those in docs/records.md.
[[gnu::cold]] void reportWrongType(const Block &block, Event &origin, Event &release, Cause cause);
[[gnu::cold]] void reportWrongSize(const Block &block, Event &release, size_t size);
[[gnu::cold]] void reportWrongAlignment(const Block &block, Event &release, size_t alignment);

/// A write before an array's first element has changed the compiler's count.
[[gnu::cold]] void reportDamagedArrayCount(const Block &block);

} // namespace heapwarden
