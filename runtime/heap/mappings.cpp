#include "runtime/heap/mappings.h"

#include "runtime/base/list.h"
#include "runtime/heap/block.h"
#include "runtime/heap/large.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"

#include <utility>

namespace heapwarden {
namespace {

constexpr size_t frontFenceBytes = pageSize;
/// All but the last page can be opened, for the program to go on after an overrun.
constexpr size_t backFenceBytes = 3 * pageSize;
/// Where addresses are scarce, a sealed block keeps about this many. It keeps its contents if they
/// fit in the second.
constexpr size_t largestSealed = 8 * mebibyte;
constexpr size_t largestSealedInMemory = 2 * pageSize;

constexpr size_t mostKept = 128;
constexpr size_t mostKeptBytes = 64 * mebibyte;
/// Kept mappings raise the program's peak use by at most this.
constexpr size_t keptAbovePeak = 6 * mebibyte;

constinit List<Span> active;
/// Released and ready for reuse, oldest first.
constinit List<Span> kept;
/// The sealed mapping that last ended its wait. It is still active.
constinit Span *idleSealed = nullptr;
constinit MappingTotals totals;
constinit size_t keptCount = 0;
constinit size_t keptBytes = 0;
constinit size_t peakBytes = 0;

bool isOpenFence(const Span &span) { return span.kind == SpanKind::Fenced && !span.sealed; }

bool areAddressesScarce() { return hasShadow ? isShadowOnDemand() : isLimited(RLIMIT_AS); }

void activate(Span &span) {
  active.pushBack(&span);
  ++totals.count;
  totals.unfencedCount += span.kind == SpanKind::Mapped;
  totals.bytes += span.sealed ? 0 : span.pages.size();
  totals.fencedCount += isOpenFence(span);
}

void deactivate(Span &span) {
  active.remove(&span);
  --totals.count;
  totals.unfencedCount -= span.kind == SpanKind::Mapped;
  totals.bytes -= span.sealed ? 0 : span.pages.size();
  totals.fencedCount -= isOpenFence(span);
}

void unkeep(Span &span) {
  kept.remove(&span);
  --keptCount;
  keptBytes -= span.pages.size();
}

void unmap(Span &span) {
  enterMapping(span.pages, nullptr);
  if (hasShadow)
    clearShadow(span.pages);
  unmapPages(span.pages);
  destroySpan(&span);
}

/// Call with Lock::Mappings. Other threads may look the span up meanwhile. A cut between huge pages
/// leaves the page map's entries for its start as they are.
void shorten(Span &sealed) {
  const Range excess{roundUp(sealed.user + largestSealed, hugePageSize), sealed.pages.end};
  if (excess.empty())
    return;
  if (hasShadow)
    clearShadow(excess);
  enterMapping(excess, nullptr);
  sealed.pages.end = excess.begin;
  unmapPages(excess);
}

template <class Condition> bool dropKeptWhile(Condition condition) {
  for (bool dropped = false;; dropped = true) {
    Span *oldest;
    {
      const Locked locked(Lock::Mappings);
      oldest = kept.first;
      if (!oldest || !condition())
        return dropped;
      unkeep(*oldest);
      activate(*oldest);
    }
    beforeRecycling(Block(*oldest, 0));
    const Locked locked(Lock::Mappings);
    deactivate(*oldest);
    unmap(*oldest);
  }
}

void makeRoomFor(size_t bytes) {
  dropKeptWhile([bytes] {
    peakBytes = std::max(peakBytes, totals.bytes);
    return totals.bytes + bytes + keptBytes >
           std::max(peakBytes, totals.bytes + bytes) + keptAbovePeak;
  });
}

/// The smallest that fits. A larger one leaves room to grow, but must not hold much memory idle.
Span *reuseKept(size_t bytes) {
  const Locked locked(Lock::Mappings);
  Span *best = nullptr;
  for (Span *span = kept.first; span; span = span->next) {
    const size_t room = span->pages.size();
    if (room >= bytes &&
        room - bytes <= std::max(bytes / 2, totals.unfencedCount < 16 ? 2 * mebibyte : 0) &&
        (!best || room < best->pages.size()))
      best = span;
  }
  if (best) {
    unkeep(*best);
    activate(*best);
  }
  return best;
}

/// Call with Lock::Mappings. False if there was none.
bool replaceIdleSealed(Span *next) {
  Span *old = std::exchange(idleSealed, next);
  if (old) {
    deactivate(*old);
    unmap(*old);
  }
  return old;
}

/// Call with Lock::Mappings. A loop over vast blocks is spared a third of the kernel's work.
Span *reopenIdleSealed(size_t bytes) {
  Span *span = idleSealed;
  if (!span || !span->isBlank || span->pages.size() - bytes > bytes / 2 ||
      !protectPages(span->pages, readWrite))
    return nullptr;
  idleSealed = nullptr;
  span->record.store({});
  deactivate(*span);
  span->kind = SpanKind::Mapped;
  span->sealed = span->isBlank = false;
  activate(*span);
  return span;
}

/// Call with Lock::Mappings, so that no scan meets a mapping that it does not know.
Span *mapSpan(size_t bytes, int protection, SpanKind kind) {
  const Address start = mapPages(bytes, protection);
  if (!start)
    return nullptr;
  const Range pages{start, start + bytes};
  // The program may have left poison in a mapping of its own at this place.
  if (hasShadow && !isShadowOnDemand())
    clearShadow(pages);
  Span *span = preparePageMap(pages) && prepareShadow(pages) ? createSpan() : nullptr;
  if (!span) {
    unmapPages(pages);
    return nullptr;
  }
  span->kind = kind;
  span->pages = span->inner = pages;
  span->limit = pages.end;
  enterMapping(pages, span);
  activate(*span);
  return span;
}

} // namespace

Span *takeMapping(size_t size, size_t alignment, size_t spare, bool &zeroed) {
  const size_t bytes = spanBytesFor(size, alignment);
  Span *span = reuseKept(bytes);
  zeroed = !span;
  if (span) {
    beforeRecycling(Block(*span, 0));
    span->record.store({});
  } else {
    makeRoomFor(bytes);
    const Locked locked(Lock::Mappings);
    span = reopenIdleSealed(bytes);
    span = span ? span : mapSpan(bytes + roundUp(spare, pageSize), readWrite, SpanKind::Mapped);
    if (!span)
      return nullptr;
  }
  placeBlockIn(*span, size, alignment);
  return span;
}

Span *takeFencedMapping(size_t size, size_t alignment) {
  // Where alignment may leave a gap before the fence, the chunk needs its own tail.
  const size_t body = alignment > Chunk::alignment || size == 0
                          ? Chunk::bytesFor(size) - Chunk::headBytes
                          : roundUp(size, Chunk::alignment);
  const size_t innerBytes = roundUp(body + alignment, pageSize);
  makeRoomFor(innerBytes);
  const Locked locked(Lock::Mappings);
  Span *span = mapSpan(frontFenceBytes + innerBytes + backFenceBytes, PROT_NONE, SpanKind::Fenced);
  if (!span)
    return nullptr;
  span->inner = {span->pages.begin + frontFenceBytes, span->pages.end - backFenceBytes};
  if (!protectPages(span->inner, readWrite)) {
    deactivate(*span);
    unmap(*span);
    return nullptr;
  }
  span->limit = span->inner.end;
  span->user = roundDown(span->limit - body, alignment);
  span->size = size;
  return span;
}

bool resizeMapping(Span &span, size_t size) {
  const Range old = span.pages;
  const size_t offset = span.user - old.begin;
  const size_t needed =
      roundUp(offset - Chunk::headBytes + Chunk::bytesFor(size) + marginFor(size), pageSize);
  const bool grows = needed > old.size();
  if (!grows && (size >= span.size || needed >= old.size() / 2))
    return true;
  // The addresses that the block would leave must go through the quarantine.
  if (hasShadow)
    return false;
  if (grows)
    makeRoomFor(needed - old.size());

  const Locked locked(Lock::Mappings);
  // Pages that are never touched cost nothing, and spare a growing buffer most system calls.
  size_t bytes = grows ? roundUp(needed + std::min(needed / 2, 4 * mebibyte), pageSize) : needed;
  // Once the pages have moved, another thread may be given their old addresses.
  enterMapping(old, nullptr);
  Address start = remapPages(old, bytes);
  if (!start && grows)
    start = remapPages(old, bytes = needed);
  if (start && !preparePageMap({start, start + bytes})) {
    systemCall(SYS_mremap, start, bytes, old.size(),
               start == old.begin ? 0 : MREMAP_MAYMOVE | MREMAP_FIXED, old.begin);
    start = 0;
  }
  if (start) {
    totals.bytes += bytes - old.size();
    span.pages = span.inner = {start, start + bytes};
    span.limit = span.pages.end;
    span.user = start + offset;
  }
  enterMapping(span.pages, &span);
  return start != 0;
}

void sealMapping(Span &span) {
  const Locked locked(Lock::Mappings);
  deactivate(span);
  span.kind = SpanKind::Fenced;
  span.sealed = true;
  span.watched = false;
  if (span.pages.size() > largestSealed && areAddressesScarce())
    shorten(span);
  if (span.inner.size() > largestSealedInMemory)
    span.isBlank = renewPages(span.pages, PROT_NONE);
  else
    protectPages(span.pages, PROT_NONE);
  activate(span);
}

void shortenSealedMappings() {
  if (holdsLock())
    return;
  const Locked locked(Lock::Mappings);
  replaceIdleSealed(nullptr);
  for (Span *span = active.first; span; span = span->next)
    if (span->sealed)
      shorten(*span);
}

void recycleMapping(Span &span) {
  {
    const Locked locked(Lock::Mappings);
    peakBytes = std::max(peakBytes, totals.bytes);
    if (span.isBlank && span.inner == span.pages && !hasShadow) {
      replaceIdleSealed(&span);
      return;
    }
    deactivate(span);
    if (span.sealed) {
      unmap(span);
      return;
    }
    kept.pushBack(&span);
    ++keptCount;
    keptBytes += span.pages.size();
  }
  dropKeptWhile([] { return keptCount > mostKept || keptBytes > mostKeptBytes; });
}

bool dropKeptMappings() {
  const bool dropped = dropKeptWhile([] { return true; });
  const Locked locked(Lock::Mappings);
  return replaceIdleSealed(nullptr) || dropped;
}

bool isKeepable(const Span &span) {
  return span.kind == SpanKind::Mapped && span.pages.size() <= mostKeptBytes / 2 + 64 * kibibyte;
}

MappingTotals mappingTotals() {
  const Locked locked(Lock::Mappings);
  return totals;
}

void forEachMappedSpan(FunctionRef<void(Span &)> visit) {
  for (const List<Span> *list : {&active, &kept})
    for (Span *span = list->first; span; span = span->next)
      visit(*span);
}

} // namespace heapwarden
