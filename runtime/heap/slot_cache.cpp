#include "runtime/heap/slot_cache.h"

#include "runtime/heap/size_class.h"

namespace heapwarden {
namespace {

constexpr size_t cachedBytes = 64 * kibibyte;
constexpr size_t fewestSlots = 8;
constexpr size_t mostSlots = 512;

} // namespace

bool SlotCache::create(unsigned sizeClass) {
  const size_t count =
      std::bit_floor(std::clamp(cachedBytes / slotBytesOfClass[sizeClass], fewestSlots, mostSlots));
  slots = static_cast<FreeSlot *>(allocatePermanent(count * sizeof(FreeSlot)));
  if (!slots)
    return false;
  capacity = count;
  mask = capacity - 1;
  return true;
}

bool SlotCache::prepareTake(unsigned sizeClass) {
  if (!slots && !create(sizeClass))
    return false;
  const uint32_t waiting = back - front;
  const uint32_t ripe = waiting - std::min(waiting, quarantined());
  takeLimit = front + ripe;
  if (ripe >= batch() / 2)
    return true;
  // Fresh slots go in front, in the stretch of the array that ends where the queue starts.
  const uint32_t room = ((front - 1) & mask) + 1;
  const std::span<FreeSlot> stretch = std::span(slots, room).last(std::min(room, batch()));
  const size_t taken = takeSlots(sizeClass, stretch);
  if (taken < stretch.size())
    std::copy_backward(stretch.begin(), stretch.begin() + static_cast<ptrdiff_t>(taken),
                       stretch.end());
  front -= taken;
  return canTake();
}

bool SlotCache::preparePut(unsigned sizeClass) {
  if (!slots)
    return create(sizeClass);
  returnFront(capacity / 2);
  return true;
}

void SlotCache::returnFront(uint32_t count) {
  while (count) {
    const uint32_t first = front & mask;
    const uint32_t stretch = std::min(count, capacity - first);
    returnSlots({slots + first, stretch});
    front += stretch;
    count -= stretch;
  }
  takeLimit = front;
}

} // namespace heapwarden
