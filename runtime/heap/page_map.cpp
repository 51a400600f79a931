#include "runtime/heap/page_map.h"

#include "runtime/platform/own_memory.h"

#include <algorithm>

namespace heapwarden {

constinit PageMapLeaf *pageMapLeaves[pageMapLeafCount] = {};

namespace {

PageMapLeaf &leafOf(Address address) { return *pageMapLeaves[address >> PageMapLeaf::shift]; }

} // namespace

bool preparePageMap(Range pages) {
  for (Address at = roundDown(pages.begin, PageMapLeaf::coveredBytes); at < pages.end;
       at += PageMapLeaf::coveredBytes) {
    const std::atomic_ref leaf(pageMapLeaves[at >> PageMapLeaf::shift]);
    if (leaf.load())
      continue;
    auto *created = createPermanent<PageMapLeaf>();
    if (!created)
      return false;
    PageMapLeaf *absent = nullptr;
    leaf.compare_exchange_strong(absent, created);
  }
  return true;
}

void enterPages(Range pages, Span *span) {
  for (Address page = pages.begin; page < pages.end; page += pageSize)
    leafOf(page).page(page) = span;
}

void enterMapping(Range pages, Span *span) {
  const Address first = std::min(roundUp(pages.begin, hugePageSize), pages.end);
  const Address last = std::max(roundDown(pages.end, hugePageSize), first);
  enterPages({pages.begin, first}, span);
  for (Address at = first; at < last; at += hugePageSize)
    leafOf(at).hugePage(at) = span;
  enterPages({last, pages.end}, span);
}

} // namespace heapwarden
