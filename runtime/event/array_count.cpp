#include "runtime/event/array_count.h"

namespace heapwarden {

bool followsArrayCount(const Block &block, Address pointer, size_t elementBytes) {
  const size_t offset = pointer - block.user;
  if (offset < sizeof(size_t) || offset > block.size || !std::has_single_bit(offset))
    return false;
  const size_t count = arrayCountBefore(pointer);
  const size_t rest = block.size - offset;
  if (elementBytes || count == 0)
    return count * elementBytes == rest;
  return count <= rest && rest % count == 0;
}

std::optional<ArrayShape> arrayShapeOf(const Block &block) {
  const Event &origin = eventWithId(block.record[Record::origin]);
  const size_t elementBytes = origin.action.typeSize();
  if (!origin.isNewExpression() || (block.holdsPool() && origin.served != origin.family) ||
      origin.family != Family::NewArray || !elementBytes || origin.action.countBytes() > block.size)
    return {};
  return ArrayShape{origin.action.countBytes(),
                    (block.size - origin.action.countBytes()) / elementBytes};
}

} // namespace heapwarden
