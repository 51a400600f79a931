#include "runtime/platform/linux/touched_memory.h"

#include "runtime/platform/linux/pages.h"

#include <algorithm>
#include <iterator>

namespace heapwarden {
namespace {

// From the kernel's Documentation/admin-guide/mm/pagemap.rst.
constexpr uint64_t present = uint64_t{1} << 63;
constexpr uint64_t swapped = uint64_t{1} << 62;
constexpr uint64_t fileOrShared = uint64_t{1} << 61;
constexpr uint64_t exclusive = uint64_t{1} << 56;

// One scan or sweep runs at a time, on a stack that may be small.
constinit uint64_t entries[pageSize / sizeof(uint64_t)] = {};
constinit char isInMemory[pageSize] = {};

} // namespace

template <class Visit> void TouchedMemory::forEachEntry(Range bytes, Visit visit) const {
  for (Address page = roundDown(bytes.begin, pageSize); page < bytes.end;) {
    const size_t count =
        std::min(std::size(entries), (roundUp(bytes.end, pageSize) - page) / pageSize);
    const long wanted = static_cast<long>(count * sizeof *entries);
    const bool known = systemCall(SYS_pread64, pageMap.descriptor, entries, wanted,
                                  page / pageSize * sizeof *entries) == wanted;
    for (size_t index = 0; index < count; ++index, page += pageSize)
      visit(page, known ? &entries[index] : nullptr);
  }
}

void forEachResidentPart(Range bytes, FunctionRef<void(Range)> visit) {
  for (Address first = roundDown(bytes.begin, pageSize); first < bytes.end;
       first += std::size(isInMemory) * pageSize) {
    const size_t count =
        std::min(std::size(isInMemory), (roundUp(bytes.end, pageSize) - first) / pageSize);
    if (systemCall(SYS_mincore, first, count * pageSize, isInMemory) != 0)
      continue;
    const std::string_view pages(isInMemory, count);
    for (size_t begin = 0, end = 0; (begin = pages.find('\1', end)) < count;) {
      end = std::min(pages.find('\0', begin), count);
      visit({std::max(first + begin * pageSize, bytes.begin),
             std::min(first + end * pageSize, bytes.end)});
    }
  }
}

void TouchedMemory::forEachPart(Range bytes, bool shared, FunctionRef<void(Range)> visit) const {
  forEachEntry(bytes, [&](Address page, const uint64_t *entry) {
    const bool isWritten = entry && *entry & present && (shared || !(*entry & fileOrShared));
    if (isWritten || ((!entry || *entry & swapped) && isReadable(page)))
      visit({std::max(page, bytes.begin), std::min(page + pageSize, bytes.end)});
  });
}

bool TouchedMemory::forEachUnsharedPage(Range pages, FunctionRef<void(Address)> visit) const {
  // This frame has just been written, so its page shows whether the kernel sets the bit.
  bool isTold = false;
  forEachEntry({addressOf(&isTold), addressOf(&isTold + 1)},
               [&](Address, const uint64_t *entry) { isTold = entry && *entry & exclusive; });
  if (isTold)
    forEachEntry(pages, [&](Address page, const uint64_t *entry) {
      if (!entry || *entry & (exclusive | swapped))
        visit(page);
    });
  return isTold;
}

void forEachPageWithContents(Range pages, FunctionRef<void(Range)> visit) {
  // A page that is not in memory is a hole, or was written out. Reading a hole allocates it.
  constexpr size_t largestReadWhole = 16 * mebibyte;
  for (Address page = pages.begin; page < pages.end;) {
    const size_t count = std::min(std::size(isInMemory), (pages.end - page) / pageSize);
    const bool readsAll = pages.size() <= largestReadWhole ||
                          systemCall(SYS_mincore, page, count * pageSize, isInMemory) != 0;
    for (size_t index = 0; index < count; ++index, page += pageSize)
      if ((readsAll || isInMemory[index] & 1) && isReadable(page))
        visit({page, page + pageSize});
  }
}

} // namespace heapwarden
