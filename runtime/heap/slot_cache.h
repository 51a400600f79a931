// One thread's free slots of one size class. Without sweeps the queue is also a short quarantine:
// a released slot joins the back, and is handed out only once enough others stand behind it.
#pragma once

#include "runtime/heap/runs.h"
#include "runtime/heap/shadow.h"

namespace heapwarden {

class SlotCache {
public:
  bool canTake() const { return front != takeLimit; }
  FreeSlot next() const { return slots[front & mask]; }

  /// Also fetches a later slot, which has left the nearest cache while in quarantine. Its block is
  /// likely to be about as large as this one.
  [[gnu::always_inline]] void dropNext(size_t size) {
    constexpr size_t line = cacheLineBytes;
    const FreeSlot later = slots[(++front + 1) & mask];
    const Address start = later.user - Chunk::headBytes;
    __builtin_prefetch(later.record, 1);
    // Fetching from an address that is not mapped costs a walk of the page tables each time.
    if (hasShadow)
      __builtin_prefetch(shadowOf(later.user), 1);
    __builtin_prefetch(pointerTo(start), 1);
    __builtin_prefetch(pointerTo(start + line), 1);
    if (size <= 2 * line)
      return;
    for (size_t offset = 2 * line; offset < std::min(size, Chunk::fillCap) + line; offset += line)
      __builtin_prefetch(pointerTo(start + offset), 1);
    __builtin_prefetch(pointerTo(later.user + size), 1);
  }

  bool canPut() const { return back - front != capacity; }
  void put(FreeSlot slot) { slots[back++ & mask] = slot; }

  /// Returns how many slots can now be taken. With none, the caller turns to the runs.
  uint32_t prepareTake(unsigned sizeClass);
  /// False if the slot has to go elsewhere.
  bool preparePut(unsigned sizeClass);

  void flush() { returnFront(back - front); }

private:
  void growWithUse(unsigned sizeClass, uint32_t moreUses);
  void returnFront(uint32_t count);

  FreeSlot *slots = nullptr;
  uint32_t mask = 0;
  uint32_t capacity = 0;
  // Positions count up for ever, and wrap around together.
  uint32_t front = 0;
  uint32_t takeLimit = 0;
  uint32_t back = 0;
  uint32_t uses = 0;
};

} // namespace heapwarden
