#include "runtime/check/reported_writes.h"

#include "runtime/platform/lock.h"
#include "runtime/platform/own_memory.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

namespace heapwarden {
namespace {

constexpr size_t lineBytes = 64;
/// No chunk has evidence farther than this from its ends.
constexpr size_t farthestEvidence = 16 * kibibyte;

/// A bit for each byte of an aligned line.
struct Line {
  Address start;
  uint64_t written;
};

/// Open addressing, never more than half full.
class Lines {
public:
  Line *find(Address start) const {
    if (!lines)
      return nullptr;
    for (size_t slot = hashSlot(start, bits);; slot = (slot + 1) % capacity())
      if (lines[slot].start == start || !lines[slot].start)
        return &lines[slot];
  }

  void add(Line line) {
    if (2 * (used + 1) > capacity() && !grow())
      return;
    Line &entry = *find(line.start);
    used += !entry.start;
    entry = {line.start, entry.written | line.written};
  }

private:
  size_t capacity() const { return size_t{1} << bits; }

  bool grow() {
    const size_t kept =
        lines ? std::count_if(lines, lines + capacity(), [](Line line) { return line.written; })
              : 0;
    Lines grown;
    grown.bits = std::bit_width(4 * kept + 256);
    grown.lines = static_cast<Line *>(resizeBuffer(nullptr, grown.capacity() * sizeof(Line)));
    if (!grown.lines)
      return false;
    for (size_t slot = 0; lines && slot < capacity(); ++slot)
      if (lines[slot].written)
        grown.add(lines[slot]);
    resizeBuffer(std::exchange(*this, grown).lines, 0);
    return true;
  }

  Line *lines = nullptr;
  unsigned bits = 0;
  size_t used = 0;
};

constinit Lines reported;
constinit std::atomic<bool> anyReported = false;

template <class Visit> void forEachLine(Range bytes, Visit visit) {
  const Locked locked(Lock::Quarantine);
  for (Address at = bytes.begin; at < bytes.end;) {
    if (at - bytes.begin > farthestEvidence && bytes.end - at > farthestEvidence)
      at = bytes.end - farthestEvidence;
    const Address start = roundDown(at, lineBytes);
    const size_t count = std::min(start + lineBytes, bytes.end) - at;
    visit(Line{start, ~uint64_t{0} >> (lineBytes - count) << (at - start)});
    at += count;
  }
}

} // namespace

void noteReportedWrite(Range bytes) {
  anyReported = true;
  forEachLine(bytes, [](Line line) { reported.add(line); });
}

bool isReportedWrite(Address byte) {
  bool found = false;
  if (anyReported)
    forEachLine({byte, byte + 1}, [&](Line line) {
      const Line *known = reported.find(line.start);
      found = known && known->written & line.written;
    });
  return found;
}

bool takeReportedWrites(Range bytes) {
  bool found = false;
  if (anyReported)
    forEachLine(bytes, [&](Line line) {
      if (Line *known = reported.find(line.start); known && known->written & line.written) {
        known->written &= ~line.written;
        found = true;
      }
    });
  return found;
}

} // namespace heapwarden
