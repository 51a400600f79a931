// One thread's free slots of one size class. Without sweeps the queue is also a short quarantine:
// a released slot joins the back, and is handed out only once enough others stand behind it.
#pragma once

#include "runtime/heap/runs.h"
#include "runtime/heap/shadow.h"

namespace heapwarden {

class alignas(cacheLineBytes) SlotCache {
public:
  bool canTake() const { return front != takeLimit; }
  FreeSlot next() const { return *front; }

  /// Also fetches a later slot, which has left the nearest cache while in quarantine. Its chunk is
  /// likely to be about as long as this one.
  [[gnu::always_inline]] void dropNext(size_t chunkBytes, bool withShadow) {
    constexpr size_t line = cacheLineBytes;
    const FreeSlot later = front++[lookAhead];
    const Address start = later.user - Chunk::headBytes;
    __builtin_prefetch(later.record, 1);
    // Fetching from an address that is not mapped costs a walk of the page tables each time.
    if (withShadow)
      __builtin_prefetch(shadowOf(later.user), 1);
    __builtin_prefetch(pointerTo(start), 1);
    __builtin_prefetch(pointerTo(start + chunkBytes - 1), 1);
    if (chunkBytes <= line + Chunk::alignment) [[likely]]
      return;
    for (size_t offset = line; offset <= 4 * line; offset += line)
      __builtin_prefetch(pointerTo(start + offset), 1);
    for (size_t offset = 5 * line; offset < std::min(chunkBytes, Chunk::fillCap + line);
         offset += line)
      __builtin_prefetch(pointerTo(start + offset), 1);
  }

  bool canPut() const { return back != end; }
  void put(FreeSlot slot) { *back++ = slot; }

  /// Returns how many slots can now be taken. With none, the caller turns to the runs.
  size_t prepareTake(unsigned sizeClass);
  /// False if the slot has to go elsewhere.
  bool preparePut(unsigned sizeClass);

  void flush() { returnFront(back - front); }

private:
  static constexpr size_t lookAhead = 2;

  size_t capacity() const { return end - slots; }
  void growWithUse(unsigned sizeClass);
  void moveTo(FreeSlot *place);
  void returnFront(size_t count);

  // The queue wanders towards the end of its array, and is then moved back.
  FreeSlot *front = nullptr;
  FreeSlot *takeLimit = nullptr;
  FreeSlot *back = nullptr;
  FreeSlot *end = nullptr;
  FreeSlot *slots = nullptr;
  size_t uses = 0;
};

} // namespace heapwarden
