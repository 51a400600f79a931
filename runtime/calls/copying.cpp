#include "runtime/calls/copying.h"

namespace heapwarden::calls {
namespace {

bool overlap(Range left, Range right) {
  return !left.empty() && !right.empty() && left.begin < right.end && right.begin < left.end;
}

} // namespace

Word copyMemory(Call &call, size_t unit, Overlap mayOverlap, Returns returns) {
  const Address to = call.words[0];
  const Address from = call.words[1];
  const size_t size = bytesOf(call.words[2], unit);
  const size_t readable = call.check(from, size, Access::Read);
  const size_t sound = std::min(readable, call.check(to, size, Access::Write));
  if (sound == size) [[likely]] {
    const Range target{to, to + size};
    const Range source{from, from + size};
    // Compilers copy an object onto itself by memcpy.
    if (mayOverlap == Overlap::Allowed || to == from || !overlap(target, source)) [[likely]]
      return call.passOn();
    reportOverlap(target, source, call.name, call.caller);
  }
  memmove(pointerTo(to), pointerTo(from), sound);
  return returns == Returns::End ? to + size : to;
}

Word movesBackwards(Call &call) {
  const size_t readable = call.check(call.words[0], call.words[2], Access::Read);
  call.words[2] = std::min(readable, call.check(call.words[1], call.words[2], Access::Write));
  return call.passOn();
}

Word copiesUntil(Call &call) {
  const Address from = call.words[1];
  const void *last = memchr(pointerTo(from), static_cast<int>(call.words[2]), call.words[3]);
  const size_t size = last ? addressOf(last) + 1 - from : call.words[3];
  const size_t readable = call.check(from, size, Access::Read);
  call.words[3] = std::min(readable, call.check(call.words[0], size, Access::Write));
  return call.passOn();
}

template <class Char> Word copyString(Call &call, Place place, Limit limit, Returns returns) {
  const Address to = call.words[0];
  const Address from = call.words[1];
  const size_t count = call.words[2];
  const size_t capacity = limit == Limit::OfTarget ? count : unlimited;
  const size_t mostRead = limit == Limit::Padded || limit == Limit::OfSource ? count : unlimited;
  const size_t kept = place == Place::End ? call.lengthOf<Char>(to, capacity) : 0;
  const size_t length = call.lengthOf<Char>(from, mostRead);
  const size_t written = limit == Limit::Padded ? count : std::min(length + 1, capacity - kept);

  const Address start = to + kept * sizeof(Char);
  const size_t fitting =
      call.check(start, bytesOf(written, sizeof(Char)), Access::Write) / sizeof(Char);
  const Range target{to, start + std::min(written, length + 1) * sizeof(Char)};
  const Range source{from, from + std::min({length + 1, mostRead, written}) * sizeof(Char)};
  if (!call.faults) [[likely]] {
    if (!overlap(target, source)) [[likely]]
      return call.passOn();
    reportOverlap(target, source, call.name, call.caller);
  }

  // A string that is cut short still ends, so that later calls find nothing new.
  const bool ends = fitting != 0 && (limit != Limit::Padded || call.faults);
  const size_t copied = std::min(length, fitting - ends);
  memmove(pointerTo(start), pointerTo(from), copied * sizeof(Char));
  memset(pointerTo<Char>(start) + copied, 0, (fitting - copied) * sizeof(Char));
  if (limit == Limit::OfTarget)
    return kept + length;
  return returns == Returns::End ? start + copied * sizeof(Char) : to;
}

template Word copyString<char>(Call &, Place, Limit, Returns);
template Word copyString<wchar_t>(Call &, Place, Limit, Returns);

} // namespace heapwarden::calls
