#include "runtime/platform/own_memory.h"

#include "runtime/base/list.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"

#include <algorithm>
#include <cstring>

namespace heapwarden {
namespace {

constexpr size_t smallestArena = 256 * kibibyte;
constexpr size_t largestArena = 16 * mebibyte;
/// Anything larger is a table, most of which may never be touched, so it is kept out of huge pages.
constexpr size_t largestInArena = 16 * kibibyte;

struct alignas(cacheLineBytes) OwnMapping {
  OwnMapping *previous;
  OwnMapping *next;
  size_t bytes;

  Range pages() const { return {addressOf(this), addressOf(this) + bytes}; }
};

constinit List<OwnMapping> mappings;
constinit Range arena;
constinit size_t arenaTotal = 0;

void *enrol(Address start, size_t bytes) {
  auto *mapping = pointerTo<OwnMapping>(start);
  mapping->bytes = bytes;
  mappings.pushFront(mapping);
  return mapping + 1;
}

/// Inaccessible pages on both sides keep a neighbouring block's overrun out of the runtime's data.
Range mapArena(size_t usable, size_t alignment = pageSize) {
  const size_t bytes = roundUp(usable + sizeof(OwnMapping), alignment);
  const size_t outerBytes = bytes + alignment + pageSize;
  const Address outer = mapPages(outerBytes, PROT_NONE);
  if (!outer)
    return {};
  const Address start = roundUp(outer + pageSize, alignment);
  const Range pages{start, start + bytes};
  if (!protectPages(pages, readWrite)) {
    unmapPages({outer, outer + outerBytes});
    return {};
  }
  unmapPages({outer, pages.begin - pageSize});
  unmapPages({pages.end + pageSize, outer + outerBytes});
  // A huge page costs a tenth of what the faults of its small pages do.
  if (alignment == hugePageSize)
    advisePages(pages, MADV_HUGEPAGE);
  return {addressOf(enrol(pages.begin, bytes)), pages.end};
}

bool renewArena(size_t needed) {
  const size_t wanted = std::clamp(2 * arenaTotal, smallestArena, largestArena);
  Range fresh = mapArena(wanted, wanted >= hugePageSize / 2 ? hugePageSize : pageSize);
  if (fresh.empty())
    fresh = mapArena(needed);
  if (fresh.empty())
    return false;
  arena = fresh;
  arenaTotal += fresh.size();
  return true;
}

} // namespace

void *allocatePermanent(size_t bytes) {
  const Locked locked(Lock::Memory);
  bytes = roundUp(bytes, cacheLineBytes);
  if (bytes > largestInArena)
    return pointerTo(mapArena(bytes).begin);
  if (arena.size() < bytes && !renewArena(bytes))
    return nullptr;
  arena.begin += bytes;
  return pointerTo(arena.begin - bytes);
}

const char *copyPermanent(const char *text, size_t length) {
  void *copy = allocatePermanent(length + 1);
  return copy ? static_cast<char *>(memcpy(copy, text, length)) : "";
}

void *resizeBuffer(void *buffer, size_t bytes) {
  const Locked locked(Lock::Memory);
  const size_t mapped = roundUp(bytes + sizeof(OwnMapping), pageSize);
  if (!buffer) {
    const Address start = bytes ? mapPages(mapped) : 0;
    return start ? enrol(start, mapped) : nullptr;
  }
  OwnMapping *old = static_cast<OwnMapping *>(buffer) - 1;
  mappings.remove(old);
  if (bytes == 0) {
    unmapPages(old->pages());
    return nullptr;
  }
  if (const Address start = remapPages(old->pages(), mapped))
    return enrol(start, mapped);
  mappings.pushFront(old);
  return nullptr;
}

void forEachOwnMapping(FunctionRef<void(Range)> visit) {
  const Locked locked(Lock::Memory);
  for (OwnMapping *mapping = mappings.first; mapping; mapping = mapping->next)
    visit(mapping->pages());
}

} // namespace heapwarden
