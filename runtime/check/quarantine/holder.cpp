#include "runtime/check/quarantine/holder.h"

#include "runtime/check/quarantine/pointer_search.h"
#include "runtime/heap/sampling.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/lock.h"
#include "runtime/stack/depot.h"

namespace heapwarden {

bool isProgramsModule(const Module &module) {
  return isStaticallyLinked || (!module.pages.contains(addressOf(&isStaticallyLinked)) &&
                                !std::string_view(module.path).ends_with("/libc.so.6"));
}

void addHolder(Finding &finding, const Block &released) {
  constinit static unsigned searches = 0;
  if (!hasShadow || holdsLock() || isKnown(finding))
    return;
  const Locked locked(Lock::Sweep);
  if (searches == sampling::mostHolderSearches)
    return;
  ++searches;

  const ErrnoKeeper keeper;
  const SpanList spans;
  Address offset = 0;
  // A pointer past the end, such as a vector's, is no likelier to have been used than any other.
  const Range targets{released.user, released.user + std::max<size_t>(released.size, 1)};
  PointerSearch(spans).forEachPointerInto(targets, {}, [&](Address, Address keptAt) {
    if (finding.holderModule || finding.holder)
      return;
    if (const Block block = blockAt(keptAt)) {
      finding.holder = &eventWithId(block.record[Record::origin]);
      offset = keptAt - block.user;
    } else if (Module *module = moduleAt(keptAt); module && isProgramsModule(*module)) {
      finding.holderModule = module;
      offset = keptAt - module->bias;
    }
  });
  if (finding.holderModule || finding.holder)
    finding.add(Field::HolderOffset, offset);
}

} // namespace heapwarden
