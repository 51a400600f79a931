// Tuning and statistics: glibc's functions for them, and heapwarden's own.
#include "runtime/check/quarantine/quarantine.h"
#include "runtime/entry/export.h"
#include "runtime/heap/tuning.h"
#include "runtime/heap/walk.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/platform/lock.h"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <malloc.h>

using namespace heapwarden;

void heapwarden_get_statistics(heapwarden_statistics *result) {
  heapwarden_statistics totals{};
  size_t usedInHeap = 0;
  {
    const Locked mappings(Lock::Mappings);
    const Locked pages(Lock::Pages);
    forEachBlock([&](const Block &block) {
      totals.released_blocks += block.state() == State::Released;
      if (!block.record.inUse())
        return;
      ++totals.live_blocks;
      totals.live_bytes += block.size;
      if (block.span->kind <= SpanKind::Single) {
        usedInHeap += Chunk::bytesFor(block.size);
        return;
      }
      ++totals.mapped_blocks;
      totals.mapped_bytes += block.span->inner.size();
    });
    for (const Range segment : heapSegments())
      totals.heap_bytes += segment.size();
  }
  totals.free_bytes = totals.heap_bytes - usedInHeap;
  *result = totals;
}

void heapwarden_print_statistics() {
  heapwarden_statistics totals;
  heapwarden_get_statistics(&totals);
  fprintf(stderr,
          "live blocks      = %10zu\nlive bytes       = %10zu\nreleased blocks  = %10zu\n"
          "heap bytes       = %10zu\nfree bytes       = %10zu\nmapped blocks    = %10zu\n"
          "mapped bytes     = %10zu\n",
          totals.live_blocks, totals.live_bytes, totals.released_blocks, totals.heap_bytes,
          totals.free_bytes, totals.mapped_blocks, totals.mapped_bytes);
}

HEAPWARDEN_EXPORT struct mallinfo2 mallinfo2() noexcept {
  struct mallinfo2 info{};
  {
    const Locked mappings(Lock::Mappings);
    const Locked pages(Lock::Pages);
    // A small block with a guard page is counted where it would be without one.
    forEachBlock([&](const Block &block) {
      if (!block.record.inUse())
        return;
      if (block.span->kind > SpanKind::Single && block.size >= tuning.mapThreshold) {
        ++info.hblks;
        info.hblkhd += block.span->inner.size();
      } else {
        info.uordblks += Chunk::bytesFor(block.size);
      }
    });
  }
  const PageHeapTotals heap = pageHeapTotals();
  info.arena = std::max(heap.heapBytes, info.uordblks);
  info.fordblks = info.arena - info.uordblks;
  info.ordblks = heap.freeSpans;
  info.keepcost = heap.topBytes;
  return info;
}

HEAPWARDEN_EXPORT struct mallinfo mallinfo() noexcept {
  const struct mallinfo2 wide = mallinfo2();
  const auto narrow = [](size_t value) { return static_cast<int>(value); };
  return {narrow(wide.arena),
          narrow(wide.ordblks),
          0,
          narrow(wide.hblks),
          narrow(wide.hblkhd),
          0,
          0,
          narrow(wide.uordblks),
          narrow(wide.fordblks),
          narrow(wide.keepcost)};
}

HEAPWARDEN_EXPORT void malloc_stats() noexcept {
  const struct mallinfo2 info = mallinfo2();
  fprintf(stderr,
          "Arena 0:\nsystem bytes     = %10zu\nin use bytes     = %10zu\nTotal (incl. mmap):\n"
          "system bytes     = %10zu\nin use bytes     = %10zu\nmmap regions     = %10zu\n"
          "mmap bytes       = %10zu\n",
          info.arena, info.uordblks, info.arena + info.hblkhd, info.uordblks + info.hblkhd,
          info.hblks, info.hblkhd);
}

HEAPWARDEN_EXPORT int malloc_info(int format, FILE *stream) noexcept {
  if (format != 0)
    return EINVAL;
  const struct mallinfo2 info = mallinfo2();
  fprintf(stream,
          "<malloc version=\"1\">\n<total type=\"rest\" count=\"%zu\" size=\"%zu\"/>\n"
          "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n<system type=\"current\" "
          "size=\"%zu\"/>\n</malloc>\n",
          info.ordblks, info.fordblks, info.hblks, info.hblkhd, info.arena);
  return 0;
}

HEAPWARDEN_EXPORT int malloc_trim(size_t pad) noexcept { return releaseIdleMemory(pad); }

HEAPWARDEN_EXPORT int mallopt(int parameter, int value) noexcept {
  // As in glibc, a negative value stands for a very large one.
  const auto bytes = static_cast<size_t>(static_cast<ptrdiff_t>(value));
  switch (parameter) {
  case M_MMAP_THRESHOLD:
    tuning.setMapThreshold(bytes);
    return 1;
  case M_MMAP_MAX:
    tuning.mostMappings = std::max(value, 0);
    return 1;
  case M_TRIM_THRESHOLD:
    tuning.trimThreshold = bytes;
    tuning.trimThresholdAdapts = false;
    return 1;
  case M_TOP_PAD:
    tuning.topPad = std::max(value, 0);
    return 1;
  default:
    // The rest tune parts of glibc's allocator that this one does not have.
    return 1;
  }
}
