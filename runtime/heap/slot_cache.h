// One thread's free slots of one size class. Without sweeps the queue is also a short quarantine:
// a released slot joins the back, and is handed out only once enough others stand behind it.
#pragma once

#include "runtime/heap/runs.h"

namespace heapwarden {

class SlotCache {
public:
  bool canTake() const { return front != takeLimit; }
  FreeSlot next() const { return slots[front & mask]; }

  /// Also fetches a later slot, which has left the nearest cache while in quarantine.
  void dropNext() {
    const FreeSlot later = slots[(++front + 1) & mask];
    __builtin_prefetch(later.record, 1);
    __builtin_prefetch(pointerTo(later.user - Chunk::headBytes), 1);
    __builtin_prefetch(pointerTo(later.user + 48), 1);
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
