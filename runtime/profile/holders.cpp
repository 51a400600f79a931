#include "runtime/profile/holders.h"

#include "runtime/check/quarantine/holder.h"
#include "runtime/check/quarantine/pointer_search.h"
#include "runtime/check/variables/stack_variables.h"
#include "runtime/finding/event_records.h"
#include "runtime/finding/log.h"
#include "runtime/heap/walk.h"
#include "runtime/leak/references.h"
#include "runtime/platform/lock.h"
#include "runtime/stack/depot.h"

#include <functional>
#include <utility>

namespace heapwarden {
namespace {

/// Beyond this many, a chain's further links are left out.
constexpr uint32_t mostLinks = 12;

struct RootPointer {
  Address pointer;
  Address keptAt;
  bool isGlobal;
};

/// A node in the tree of chains, which are told apart by their root and their blocks' origins.
struct Link {
  /// Indexes; 0 for none.
  uint32_t parent = 0, firstChild = 0, sibling = 0;
  uint32_t origin = 0;
  /// 0 for a root, which has `keptAt` and no origin.
  uint32_t depth = 0;
  Address keptAt = 0;
  size_t bytes = 0;
};

/// Goes breadth first, so that each block is credited to a shortest chain. Like a sweep, it keeps
/// its marks in the spans: a record may be changed by its thread at any moment.
class ChainSearch {
public:
  explicit ChainSearch(PointerSearch &search) : search(search) { links.push({}); }

  void run(const Vector<RootPointer> &roots) {
    const Locked mappings(Lock::Mappings);
    const Locked pages(Lock::Pages);
    forEachSpan([](Span &span) { std::fill_n(span.unreached, (span.slotCount + 63) / 64, ~0UL); });
    for (const RootPointer &root : roots) {
      // All globals start level. A frame gets only what no global and no outer frame holds.
      if (!root.isGlobal)
        drain();
      if (!links.push({.keptAt = root.keptAt}))
        return;
      const size_t count = links.size();
      follow(root.pointer, count - 1);
      if (links.size() == count)
        links.pop();
    }
    drain();
  }

  Vector<Link> links;

private:
  struct Pending {
    Span *span;
    uint32_t index;
    uint32_t link;
  };

  /// A list or a tree of any depth is one link, and so are types that point to each other.
  uint32_t linkUnder(uint32_t parent, uint32_t origin) {
    for (uint32_t above = parent; links[above].depth; above = links[above].parent)
      if (links[above].origin == origin)
        return above;
    if (links[parent].depth == mostLinks)
      parent = links[parent].parent;
    uint32_t *place = &links[parent].firstChild;
    while (*place && links[*place].origin != origin)
      place = &links[*place].sibling;
    uint32_t found = *place;
    if (found) {
      *place = links[found].sibling;
    } else {
      found = links.size();
      if (!links.push({.parent = parent, .origin = origin, .depth = links[parent].depth + 1}))
        return parent;
    }
    // The next block is likely to want the same one.
    links[found].sibling = std::exchange(links[parent].firstChild, found);
    return found;
  }

  void follow(Address word, uint32_t from) {
    followReference(word, [&](const Block &block) {
      const auto index = static_cast<uint32_t>(block.index());
      uint64_t &unreached = block.span->unreached[index / 64];
      if (!(unreached >> index % 64 & 1))
        return;
      unreached &= ~(uint64_t{1} << index % 64);
      const uint32_t link = linkUnder(from, block.record[Record::origin]);
      links[link].bytes += block.size;
      next->push({block.span, index, link});
    });
  }

  void drain() {
    while (!next->empty()) {
      const Vector<Pending> &level = *next;
      next = next == levels ? levels + 1 : levels;
      next->clear();
      for (const Pending &pending : level)
        search.forEachPartOf(Block(*pending.span, pending.index), [&](Range bytes) {
          forEachWordIn(bytes, [&](Address word, Address) { follow(word, pending.link); });
        });
    }
  }

  PointerSearch &search;
  Vector<Pending> levels[2];
  Vector<Pending> *next = levels;
};

/// Globals first, and then from the top of memory down, which has outer frames before inner ones.
void findRoots(PointerSearch &search, Vector<RootPointer> &roots) {
  Address page = 0;
  bool isGlobal = false;
  const auto note = [&](Address word, Address keptAt) {
    followReference(word, [&](const Block &) {
      if (std::exchange(page, keptAt / pageSize) != keptAt / pageSize) {
        const Module *module = moduleAt(keptAt);
        isGlobal = module && isProgramsModule(*module);
      }
      roots.push({word, keptAt, isGlobal});
    });
  };
  search.forEachRoot([&](Range bytes) { forEachWordIn(bytes, note); });
  std::ranges::sort(roots, std::greater(),
                    [](const RootPointer &root) { return std::pair(root.isGlobal, root.keptAt); });
}

/// False if it is too early to tell.
bool logChain(const Vector<Link> &links, uint32_t last, Range mainStack) {
  uint32_t origins[mostLinks];
  const uint32_t depth = links[last].depth;
  uint32_t root = last;
  for (; links[root].depth; root = links[root].parent)
    origins[links[root].depth - 1] = links[root].origin;

  Address place = links[root].keptAt;
  const std::optional<Address> call = callInFrameHolding(place);
  if (call)
    place = *call;
  Module *module = moduleAt(place);
  // The block is still being made, and the program has yet to store its address.
  if (call && module && !isProgramsModule(*module))
    return false;

  const Locked locked(Lock::Findings);
  Text chain;
  for (const uint32_t origin : std::span(origins, depth)) {
    logEvent(eventWithId(origin));
    chain.format("%c%u", chain.view().empty() ? '[' : ',', origin);
  }
  chain.append("]");
  if (module)
    logModule(*module);
  LogRecord record(RecordType::Holders);
  record.addRaw(Field::Chain, chain.view());
  if (const bool isLocal = call || mainStack.contains(place); isLocal || module)
    record.add(Field::Region, wordFor(isLocal ? protocol::Region::Stack : protocol::Region::Data));
  if (module) {
    record.add(Field::HolderModule, module->id);
    record.add(Field::HolderOffset, static_cast<int64_t>(place - module->bias));
  }
  record.commit();
  return true;
}

} // namespace

void logHolders(std::span<const uint32_t> origins, FunctionRef<void(uint32_t)> settle) {
  const SpanList spans;
  PointerSearch search(spans);
  Vector<RootPointer> roots;
  findRoots(search, roots);
  ChainSearch chains(search);
  chains.run(roots);
  for (const uint32_t origin : origins) {
    const auto bytesOf = [origin](const Link &link) {
      return link.depth && link.origin == origin ? link.bytes : 0;
    };
    if (const Link *best = std::ranges::max_element(chains.links, {}, bytesOf);
        best == chains.links.end() || !bytesOf(*best) ||
        logChain(chains.links, best - chains.links.begin(), search.mainStack()))
      settle(origin);
  }
}

} // namespace heapwarden
