#include "runtime/calls/output_buffer.h"

#include "runtime/platform/linux/pages.h"

namespace heapwarden::calls {

void OutputBuffer::open(Call &call, Word &argument, size_t givenBound) {
  buffer = argument;
  bound = givenBound;
  if (roomAt(buffer, bound) == bound)
    return;
  standIn = mapPages(roundUp(bound, pageSize));
  argument = inUse();
  call.hasStandIn |= standIn != 0;
}

size_t OutputBuffer::close(Call &call, size_t written) {
  const size_t sound = call.check(buffer, std::min(written, bound), Access::Write);
  if (standIn) {
    memcpy(pointerTo(buffer), pointerTo(standIn), sound);
    unmapPages({standIn, standIn + roundUp(bound, pageSize)});
  }
  return sound;
}

} // namespace heapwarden::calls
