// One thread's free slots of one size class. The queue is also a short quarantine: a released
// slot joins the back, and is handed out only once enough others stand behind it.
#pragma once

#include "runtime/heap/runs.h"

namespace heapwarden {

class SlotCache {
public:
  bool canTake() const { return front != takeLimit; }
  FreeSlot next() const { return slots[front & mask]; }

  /// Also fetches the slot after it, which has left the nearest cache while in quarantine.
  void dropNext() {
    const FreeSlot later = slots[++front & mask];
    __builtin_prefetch(later.record, 1);
    __builtin_prefetch(pointerTo(later.user - Chunk::headBytes), 1);
    __builtin_prefetch(pointerTo(later.user + 48), 1);
    __builtin_prefetch(pointerTo(later.user + 112), 1);
  }

  bool canPut() const { return back - front != capacity; }
  void put(FreeSlot slot) { slots[back++ & mask] = slot; }

  /// Each makes its `can` true, or returns false because memory has run out.
  bool prepareTake(unsigned sizeClass);
  bool preparePut(unsigned sizeClass);

  void flush() { returnFront(back - front); }

private:
  bool create(unsigned sizeClass);
  void returnFront(uint32_t count);
  uint32_t quarantined() const { return capacity / 4; }
  uint32_t batch() const { return capacity / 4; }

  FreeSlot *slots = nullptr;
  uint32_t mask = 0;
  uint32_t capacity = 0;
  // Positions count up for ever, and wrap around together.
  uint32_t front = 0;
  uint32_t takeLimit = 0;
  uint32_t back = 0;
};

} // namespace heapwarden
