// A block: the user data of one chunk, with its record.
#pragma once

#include "runtime/heap/chunk.h"
#include "runtime/heap/page_map.h"

namespace heapwarden {

struct Block {
  Block() = default;

  Block(Span &span, size_t index)
      : span(&span), slot(&span.records[index]), record(slot->load()),
        user(span.user + index * span.slotBytes), size(span.size + record[Record::size]) {
    if (record[Record::alignShift]) [[unlikely]]
      user = roundUp(user, Chunk::alignment << record[Record::alignShift]);
  }

  /// Whether there is a chunk, in use or released.
  explicit operator bool() const { return record.hasChunk(); }
  State state() const { return record[Record::state]; }
  bool holdsPool() const { return record.inUse() && record[Record::holdsPool]; }
  size_t index() const { return slot - span->records; }
  Range bytes() const { return {user, user + size}; }
  Chunk chunk() const { return {user, size, span->limit}; }

  void update(Record changed) {
    record = changed;
    slot->store(changed);
  }

  Span *span = nullptr;
  RecordSlot *slot = nullptr;
  Record record;
  Address user = 0;
  size_t size = 0;
};

/// The block whose slot holds `address`, which may lie before or after the user data.
inline Block blockAt(Address address) {
  Span *span = spanAt(address);
  return span ? Block(*span, span->slotOf(address)) : Block();
}

/// For the fast paths: where the record is of the small block, of default alignment, that would
/// start at `user`.
struct SmallBlock {
  [[gnu::always_inline]] explicit SmallBlock(Address user) : span(spanOfPageAt(user)) {
    if (span) [[likely]]
      quotient = (user - span->user) * span->reciprocal;
  }

  /// The quotient's fraction is below one step exactly at a slot's start; outside runs, never.
  explicit operator bool() const {
    return span && static_cast<uint32_t>(quotient) < span->reciprocal;
  }
  RecordSlot &slot() const { return span->records[quotient >> 32]; }

  Span *span;
  uint64_t quotient = 0;
};

/// The checks put here what is to be done, with no lock of the heap's held, before a released
/// block's memory goes to another use.
using BlockCheck = void (*)(const Block &);
inline constinit BlockCheck beforeRecycling = [](const Block &) {};

enum class Side : bool { Before, After };

/// The nearest chunk on that side of a slot, in the same stretch of memory.
Block neighbourOf(Block block, Side side);

} // namespace heapwarden
