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

void SlotCache::growWithUse(unsigned sizeClass) {
  const size_t slotBytes = slotBytesOfClass[sizeClass];
  const size_t largest = std::bit_floor(std::clamp(mostBytes / slotBytes, fewestSlots, mostSlots));
  const size_t wanted = std::clamp<size_t>(4 * capacity(), fewestSlots, largest);
  if (wanted == capacity() || (uses += 1 + capacity() / 4) * bytesEarnedPerUse < wanted * slotBytes)
    return;
  auto *grown = static_cast<FreeSlot *>(allocatePermanent((wanted + lookAhead) * sizeof(FreeSlot)));
  if (!grown)
    return;
  moveTo(grown);
  slots = grown;
  end = grown + wanted;
}

void SlotCache::moveTo(FreeSlot *place) {
  if (front != back)
    memmove(place, front, (back - front) * sizeof(FreeSlot));
  back = place + (back - front);
  takeLimit = place + (takeLimit - front);
  front = place;
}

size_t SlotCache::prepareTake(unsigned sizeClass) {
  growWithUse(sizeClass);
  if (!slots)
    return 0;
  const size_t quarantined = hasShadow ? 0 : capacity() / 4;
  const size_t batch = hasShadow ? capacity() / 2 : capacity() / 4;
  const size_t waiting = back - front;
  const size_t ripe = waiting - std::min(waiting, quarantined);
  takeLimit = front + ripe;
  if (ripe >= batch / 2)
    return ripe;
  // Fresh slots go in front.
  moveTo(slots + batch);
  const size_t taken = takeSlots(sizeClass, {slots, batch});
  if (taken < batch)
    moveTo(slots + taken);
  front = slots;
  return takeLimit - front;
}

bool SlotCache::preparePut(unsigned sizeClass) {
  growWithUse(sizeClass);
  if (const size_t waiting = back - front; waiting > capacity() / 4 * 3)
    returnFront(waiting - capacity() / 2);
  moveTo(slots);
  return canPut();
}

void SlotCache::returnFront(size_t count) {
  if (count)
    returnSlots({front, count});
  takeLimit = front += count;
}

} // namespace heapwarden
