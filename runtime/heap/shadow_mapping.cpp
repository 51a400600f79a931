// The memory behind the shadow: one vast reservation, or under a limit on memory, parts on demand.
#include "runtime/heap/shadow.h"

#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/pages.h"

#include <algorithm>
#include <atomic>
#include <csignal>

namespace heapwarden {
namespace {

constexpr Address shadowAddressOf(Address address) { return address / granuleBytes + shadowOffset; }
constexpr Range pagesDescribing(Range bytes) {
  return {roundDown(shadowAddressOf(bytes.begin), pageSize),
          roundUp(shadowAddressOf(bytes.end), pageSize)};
}

/// The filter reads a word at a time, so a page follows the last byte.
constexpr Range whole = pagesDescribing({0, (Address{1} << addressBits) + 1});
/// It is kept inaccessible, so that a wild pointer into the shadow crashes as it would without.
constexpr Range shadowOfShadow = {roundUp(shadowAddressOf(whole.begin), pageSize),
                                  roundDown(shadowAddressOf(whole.end), pageSize)};
constexpr size_t bytesPerDemand = std::max(64 * kibibyte, pageSize);
/// Given up when a stack needs shadow after the program has used all the memory that it may.
constexpr size_t spareBytes = 512 * kibibyte;

enum class Mode { None, Whole, OnDemand };
constinit std::atomic<Mode> mode = Mode::None;
constinit std::atomic<Address> spare = 0;
constinit KernelAction actionBeforeOurs{};
constinit bool handlesEarlyFaults = false;

/// Returns 0, or a negated errno value.
long mapExactly(Range pages, int protection = readWrite) {
  const long result =
      systemCall(SYS_mmap, pages.begin, pages.size(), protection,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  if (result < 0)
    return result;
  advisePages(pages, MADV_DONTDUMP);
  advisePages(pages, MADV_NOHUGEPAGE);
  return 0;
}

bool isMapped(Range pages) {
  return systemCall(SYS_msync, pages.begin, pages.size(), MS_ASYNC) == 0;
}

/// Maps the pages that are not there yet.
bool fillIn(Range pages) {
  const long result = isMapped(pages) ? 0 : mapExactly(pages);
  if (result != -EEXIST || pages.size() == pageSize)
    return result == 0 || result == -EEXIST;
  const Address middle = pages.begin + roundDown(pages.size() / 2, pageSize);
  return fillIn({pages.begin, middle}) && fillIn({middle, pages.end});
}

void onEarlyFault(int, siginfo_t *info, void *) {
  if (!mapShadowAt(addressOf(info->si_addr)))
    endEarlyShadowFaults();
}

} // namespace

void reserveShadow() {
  if (mode != Mode::None)
    return;
  if (mapExactly(whole) == 0) {
    protectPages(shadowOfShadow, PROT_NONE);
    neverProbed = whole;
    mode = Mode::Whole;
    return;
  }
  mode = Mode::OnDemand;
  spare = mapPages(spareBytes);
  // The break of a program that is not position-independent must not grow into the shadow.
  fillIn({whole.begin, whole.begin + pageSize});
  // Instrumented code can run before the runtime's constructor does.
  const KernelAction early = KernelAction::calling(onEarlyFault);
  handlesEarlyFaults =
      systemCall(SYS_rt_sigaction, SIGSEGV, &early, &actionBeforeOurs, sizeof early.mask) == 0;
}

void endEarlyShadowFaults() {
  if (handlesEarlyFaults)
    systemCall(SYS_rt_sigaction, SIGSEGV, &actionBeforeOurs, 0, sizeof actionBeforeOurs.mask);
  handlesEarlyFaults = false;
}

bool isShadowOnDemand() { return mode == Mode::OnDemand; }

bool isReservedShadow(Address address) {
  return mode == Mode::Whole && whole.contains(address) && !shadowOfShadow.contains(address);
}

bool shrinkShadow() {
  if (Mode expected = Mode::Whole; !mode.compare_exchange_strong(expected, Mode::OnDemand))
    return false;
  // Reading the list of mappings takes memory, so the part that describes nothing goes first.
  unmapPages(shadowOfShadow);
  Address kept = whole.begin + pageSize;
  bool listed = false;
  forEachMapping([&](const Mapping &mapping) {
    if (whole.contains(mapping.pages.begin) || mapping.pages.end >> addressBits)
      return;
    const Range needed = pagesDescribing(mapping.pages);
    unmapPages({kept, needed.begin});
    kept = std::max(kept, needed.end);
    listed = true;
  });
  unmapPages({listed ? kept : shadowOfShadow.end, whole.end});
  neverProbed = {};
  spare = mapPages(spareBytes);
  return true;
}

bool prepareShadow(Range bytes) { return !isShadowOnDemand() || fillIn(pagesDescribing(bytes)); }

bool mapShadowAt(Address fault) {
  if (mode == Mode::None || !whole.contains(fault))
    return false;
  const Range page{roundDown(fault, pageSize), roundDown(fault, pageSize) + pageSize};
  // A program may have put a mapping of its own in the shadow's range.
  const Address described = (fault - shadowOffset) * granuleBytes;
  if (shadowOfShadow.contains(fault))
    return isReadable(described) && fillIn(page) && protectPages(page, readWrite);
  if (!isShadowOnDemand() || (isMapped(page) && !isReadable(fault)))
    return false;
  const Address first = roundDown(fault, bytesPerDemand);
  if (fillIn({std::max(first, whole.begin), std::min(first + bytesPerDemand, whole.end)}))
    return true;
  if (const Address start = spare.exchange(0))
    unmapPages({start, start + spareBytes});
  return fillIn(page);
}

} // namespace heapwarden
