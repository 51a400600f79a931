#include "runtime/stack/twins.h"

#include "runtime/platform/own_memory.h"

#include <cstring>

namespace heapwarden {
namespace {

constexpr unsigned tableBits = 14;
constexpr size_t tableSize = size_t{1} << tableBits;
constexpr size_t mostTwins = tableSize / 2;

constinit std::atomic<Stack *> table[tableSize] = {};
constinit size_t twinCount = 0;

bool isTwinOf(const Stack *twin, const Stack &original) {
  return twin && twin->original == &original && twin->starter == threadStarter;
}

/// The entry that has the twin, or the empty one where it belongs.
std::atomic<Stack *> &entryFor(const Stack &original) {
  for (size_t slot = hashSlot(uint64_t{threadStarter} << 32 | original.id, tableBits);;
       slot = (slot + 1) % tableSize)
    if (const Stack *twin = table[slot]; !twin || isTwinOf(twin, original))
      return table[slot];
}

} // namespace

Stack *findTwin(const Stack &original) {
  // Another thread may fill an empty entry at any time.
  Stack *twin = entryFor(original);
  return isTwinOf(twin, original) ? twin : nullptr;
}

Stack *createTwin(Stack &original, uint32_t id) {
  const size_t tailBytes = Stack::bytesAfter(original.depth);
  auto *twin = twinCount < mostTwins ? createPermanent<Stack>(tailBytes) : nullptr;
  if (!twin)
    return nullptr;
  memcpy(static_cast<void *>(twin), &original, sizeof original + tailBytes);
  twin->recentEvent = &unknownEvent;
  twin->events = nullptr;
  twin->starter = threadStarter;
  twin->id = id;
  twin->closeSteps();
  ++twinCount;
  entryFor(original) = twin;
  return twin;
}

} // namespace heapwarden
