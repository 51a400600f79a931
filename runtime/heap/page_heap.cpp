#include "runtime/heap/page_heap.h"

#include "runtime/base/list.h"
#include "runtime/heap/page_map.h"
#include "runtime/heap/shadow.h"
#include "runtime/heap/tuning.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"

#include <unistd.h>

namespace heapwarden {
namespace {

/// Below this many pages each count has a bin; from there on each power of two has.
constexpr size_t exactBins = 40;
constexpr unsigned binCount = 64;
/// A heap this large is worth huge pages: the unused end of the last one no longer matters.
constexpr size_t hugeHeap = 2 * mebibyte;
/// Below this lies the break of a program that is not position-independent. Ordinary numbers would
/// look like pointers into a heap there, and hide its leaks.
constexpr Address lowestBreak = Address{1} << 40;
constexpr size_t largestGrowth = 16 * mebibyte;
constexpr size_t largestAdaptedThreshold = 256 * mebibyte;

constinit List<Span> bins[binCount];
constinit uint64_t filledBins = 0;
constinit LastingVector<Range> segments;
constinit PageHeapTotals totals;
/// Where this heap last left the break.
constinit Address breakEnd = 0;
constinit bool trimmedSinceGrowth = false;

unsigned binOf(size_t bytes) {
  const size_t pages = bytes >> pageShift;
  return pages < exactBins
             ? pages
             : std::min<size_t>(exactBins + std::bit_width(pages / exactBins) - 1, binCount - 1);
}

/// A free span is entered at its two ends only, which is all that its neighbours look at.
void enterEnds(const Span &span, Span *entry) {
  enterPages({span.pages.begin, span.pages.begin + pageSize}, entry);
  enterPages({span.pages.end - pageSize, span.pages.end}, entry);
}

void bin(Span *span) {
  const unsigned index = binOf(span->pages.size());
  bins[index].pushFront(span);
  filledBins |= uint64_t{1} << index;
  totals.freeBytes += span->pages.size();
  ++totals.freeSpans;
  enterEnds(*span, span);
}

void unbin(Span *span) {
  const unsigned index = binOf(span->pages.size());
  bins[index].remove(span);
  if (!bins[index].first)
    filledBins &= ~(uint64_t{1} << index);
  totals.freeBytes -= span->pages.size();
  --totals.freeSpans;
  enterEnds(*span, nullptr);
}

void resizeFree(Span *span, Range pages) {
  unbin(span);
  span->pages = pages;
  if (pages.empty())
    destroySpan(span);
  else
    bin(span);
}

Span *freeSpanAt(Address address) {
  Span *span = spanAt(address);
  return span && span->kind == SpanKind::Free ? span : nullptr;
}

/// False if the pages have no free neighbour and there is no memory to describe them.
bool addFree(Range pages) {
  Span *before = freeSpanAt(pages.begin - 1);
  Span *after = freeSpanAt(pages.end);
  Span *span = before ? before : after ? after : createSpan();
  if (!span)
    return false;
  enterPages(pages, nullptr);
  if (before) {
    unbin(before);
    pages.begin = before->pages.begin;
  }
  if (after) {
    unbin(after);
    pages.end = after->pages.end;
    if (after != span)
      destroySpan(after);
  }
  span->pages = pages;
  bin(span);
  return true;
}

Span *findFree(size_t bytes) {
  constexpr int mostTries = 16;
  for (uint64_t left = filledBins & ~uint64_t{0} << binOf(bytes); left; left &= left - 1) {
    int tries = 0;
    for (Span *span = bins[std::countr_zero(left)].first; span; span = span->next) {
      if (span->pages.size() >= bytes)
        return span;
      if (++tries > mostTries && !std::has_single_bit(left))
        break;
    }
  }
  return nullptr;
}

Range raiseBreak(size_t bytes, size_t endAlignment) {
  const ErrnoKeeper keeper;
  const Address current = addressOf(sbrk(0));
  if (current < lowestBreak)
    return {};
  const size_t increment = roundUp(roundUp(current, pageSize) + bytes, endAlignment) - current;
  const void *old = sbrk(static_cast<intptr_t>(increment));
  if (addressOf(old) == ~Address{0})
    return {};
  breakEnd = roundDown(addressOf(old) + increment, pageSize);
  return {roundUp(addressOf(old), pageSize), breakEnd};
}

bool adopt(Range pages) {
  if (!preparePageMap(pages) || !prepareShadow(pages) || !segments.reserve(segments.size() + 1) ||
      !addFree(pages))
    return false;
  if (!segments.empty() && segments.back().end == pages.begin)
    segments.back().end = pages.end;
  else
    segments.push(pages);
  totals.heapBytes += pages.size();
  return true;
}

Range growBreak(size_t bytes, size_t endAlignment) {
  const Range pages = raiseBreak(bytes, endAlignment);
  if (pages.empty() || adopt(pages))
    return pages;
  if (const ErrnoKeeper keeper; addressOf(sbrk(0)) == pages.end) {
    sbrk(-static_cast<intptr_t>(pages.size()));
    breakEnd = pages.begin;
  }
  return {};
}

Range addSegment(size_t bytes) {
  const Address start = mapPages(bytes);
  if (start && adopt({start, start + bytes}))
    return {start, start + bytes};
  if (start)
    unmapPages({start, start + bytes});
  return {};
}

void grow(size_t bytes, Growth growth) {
  if (trimmedSinceGrowth && tuning.trimThresholdAdapts)
    tuning.trimThreshold = std::min(4 * tuning.trimThreshold, largestAdaptedThreshold);
  trimmedSinceGrowth = false;

  const bool huge = totals.heapBytes >= hugeHeap && growth == Growth::Dense;
  const size_t spare = std::max(tuning.topPad, std::min(totals.heapBytes / 4, largestGrowth));
  const size_t generous = roundUp(bytes + spare, pageSize);
  Range pages = growBreak(generous, huge ? hugePageSize : pageSize);
  if (pages.empty())
    pages = addSegment(huge ? roundUp(generous, 2 * hugePageSize) : std::max(generous, mebibyte));
  if (pages.empty())
    pages = growBreak(bytes, pageSize);
  if (pages.empty())
    pages = addSegment(bytes);
  if (!pages.empty() && huge)
    advisePages(pages, MADV_HUGEPAGE);
}

/// Takes `pages` out of the segment that holds them. False if that cannot be noted.
bool disown(Range pages) {
  if (!segments.reserve(segments.size() + 1))
    return false;
  for (size_t index = 0, count = segments.size(); index < count; ++index) {
    const Range segment = segments[index];
    if (segment.end <= pages.begin || segment.begin >= pages.end)
      continue;
    segments[index].end = std::max(segment.begin, pages.begin);
    if (pages.end < segment.end)
      (segments[index].empty() ? segments[index]
                               : (segments.push({}), segments.back())) = {pages.end, segment.end};
  }
  segments.resize(std::remove_if(segments.begin(), segments.end(),
                                 [](Range segment) { return segment.empty(); }) -
                  segments.begin());
  totals.heapBytes -= pages.size();
  if (hasShadow)
    clearShadow(pages);
  return true;
}

/// The free span that ends at the break, unless the program has moved that since.
Span *topSpan() {
  Span *top = breakEnd ? freeSpanAt(breakEnd - 1) : nullptr;
  return top && top->pages.end == breakEnd && addressOf(sbrk(0)) == breakEnd ? top : nullptr;
}

bool trimTop(size_t pad) {
  Span *top = topSpan();
  if (!top || top->pages.size() <= pad)
    return false;
  const Range excess{top->pages.begin + roundUp(pad, pageSize), breakEnd};
  if (excess.empty() || !disown(excess))
    return false;
  resizeFree(top, {top->pages.begin, excess.begin});
  const ErrnoKeeper keeper;
  sbrk(-static_cast<intptr_t>(excess.size()));
  breakEnd = excess.begin;
  return true;
}

} // namespace

bool takePages(Span &span, size_t bytes, Growth growth) {
  const Locked locked(Lock::Pages);
  Span *found = findFree(bytes);
  if (!found && growth != Growth::None) {
    grow(bytes, growth);
    found = findFree(bytes);
  }
  if (!found)
    return false;
  span.pages = {found->pages.begin, found->pages.begin + bytes};
  span.limit = span.pages.end;
  resizeFree(found, {span.pages.end, found->pages.end});
  enterPages(span.pages, &span);
  return true;
}

void returnPages(Span &span, Address from) {
  const Locked locked(Lock::Pages);
  if (!addFree({from, span.pages.end}))
    return;
  span.limit = span.pages.end = from;
  if (const Span *top = topSpan(); top && top->pages.size() > tuning.trimThreshold)
    trimmedSinceGrowth |= trimTop(tuning.topPad);
}

bool extendPages(Span &span, Address end) {
  const Locked locked(Lock::Pages);
  Span *after = freeSpanAt(span.pages.end);
  if (!after || after->pages.end < end)
    return false;
  resizeFree(after, {end, after->pages.end});
  enterPages({span.pages.end, end}, &span);
  span.limit = span.pages.end = end;
  return true;
}

bool trimPages(size_t pad) {
  const Locked locked(Lock::Pages);
  bool trimmed = trimTop(pad);
  const Span *top = topSpan();
  for (List<Span> &list : bins) {
    for (Span *span = list.first, *next; span; span = next) {
      next = span->next;
      const Range pages = span->pages;
      if (span == top)
        continue;
      // Only unmapping returns the address space, which counts against the process's limits. Below
      // the break a hole would stop it from shrinking.
      if (pages.begin > addressOf(sbrk(0)) && disown(pages)) {
        resizeFree(span, {});
        unmapPages(pages);
      } else {
        advisePages(pages, MADV_DONTNEED);
      }
      trimmed = true;
    }
  }
  return trimmed;
}

PageHeapTotals pageHeapTotals() {
  const Locked locked(Lock::Pages);
  const Span *top = topSpan();
  totals.topBytes = top ? top->pages.size() : 0;
  return totals;
}

const LastingVector<Range> &heapSegments() { return segments; }

bool isInHeap(Address address) {
  const Locked locked(Lock::Pages);
  return std::any_of(segments.begin(), segments.end(),
                     [address](Range segment) { return segment.contains(address); });
}

bool binsAreSound() {
  const Locked locked(Lock::Pages);
  size_t bytes = 0;
  for (unsigned index = 0; index < binCount; ++index) {
    if ((filledBins >> index & 1) != (bins[index].first != nullptr))
      return false;
    for (const Span *span = bins[index].first; span; span = span->next) {
      bytes += span->pages.size();
      if (binOf(span->pages.size()) != index || freeSpanAt(span->pages.begin) != span ||
          freeSpanAt(span->pages.end - 1) != span || freeSpanAt(span->pages.end))
        return false;
    }
  }
  return bytes == totals.freeBytes;
}

} // namespace heapwarden
