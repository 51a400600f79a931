#include "runtime/heap/slot_cache.h"

#include "runtime/heap/size_class.h"

namespace heapwarden {
namespace {

constexpr size_t mostBytes = 64 * kibibyte;
constexpr size_t fewestSlots = 8;
constexpr size_t mostSlots = 512;
/// A cache is earned by use, so that many threads which allocate little hold little.
constexpr size_t bytesEarnedPerUse = 8;

} // namespace

void SlotCache::growWithUse(unsigned sizeClass, uint32_t moreUses) {
  const size_t slotBytes = slotBytesOfClass[sizeClass];
  const size_t largest = std::bit_floor(std::clamp(mostBytes / slotBytes, fewestSlots, mostSlots));
  const size_t wanted = std::clamp<size_t>(size_t{4} * capacity, fewestSlots, largest);
  if (wanted == capacity || (uses += moreUses) * bytesEarnedPerUse < wanted * slotBytes)
    return;
  auto *grown = static_cast<FreeSlot *>(allocatePermanent(wanted * sizeof(FreeSlot)));
  if (!grown)
    return;
  for (uint32_t position = front; position != back; ++position)
    grown[position & (wanted - 1)] = slots[position & mask];
  slots = grown;
  capacity = wanted;
  mask = capacity - 1;
}

uint32_t SlotCache::prepareTake(unsigned sizeClass) {
  growWithUse(sizeClass, 1 + capacity / 4);
  if (!slots)
    return 0;
  const uint32_t quarantined = hasShadow ? 0 : capacity / 4;
  const uint32_t batch = hasShadow ? capacity / 2 : capacity / 4;
  const uint32_t waiting = back - front;
  const uint32_t ripe = waiting - std::min(waiting, quarantined);
  takeLimit = front + ripe;
  if (ripe >= batch / 2)
    return ripe;
  // Fresh slots go in front, in the stretch of the array that ends where the queue starts.
  const uint32_t room = ((front - 1) & mask) + 1;
  const std::span<FreeSlot> stretch = std::span(slots, room).last(std::min(room, batch));
  const size_t taken = takeSlots(sizeClass, stretch);
  if (taken < stretch.size())
    std::copy_backward(stretch.begin(), stretch.begin() + static_cast<ptrdiff_t>(taken),
                       stretch.end());
  front -= taken;
  return takeLimit - front;
}

bool SlotCache::preparePut(unsigned sizeClass) {
  growWithUse(sizeClass, 1 + capacity / 4);
  if (slots && !canPut())
    returnFront(capacity / 2);
  return canPut();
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
