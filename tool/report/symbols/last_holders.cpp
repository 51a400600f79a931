#include "tool/report/symbols/last_holders.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"

#include "llvm/ADT/STLExtras.h"

namespace heapwarden::report {
namespace {

/// A pointer to an older block may as well be a part's pointer to its owner, so it takes this many
/// of those to blame a release.
constexpr int leastEvidenceIfOlder = 3;

/// Such a release follows a copy of the pointers to a larger block, and loses none.
bool isResize(const Event &release) {
  return release.form.resizes() ||
         llvm::any_of(llvm::ArrayRef(release.stack.data(), release.site()), [](const Frame &frame) {
           return llvm::any_of(
               std::array{"realloc", "reserve", "append", "insert", "slow_path"},
               [&](const char *word) { return stem(frame.function).contains(word); });
         });
}

} // namespace

void addLastHolders(std::vector<Finding> &findings, const Records &records, Symbolizer &symbols) {
  if (llvm::none_of(records.held, [](const HeldRecord &held) { return held.leaked != 0; }))
    return;
  struct Sighting {
    Event release;
    Facts::Number offset;
    uint64_t slot;
    int leastEvidence;
  };
  std::map<uint64_t, std::vector<Sighting>> byLeakedEvent;
  std::map<uint64_t, int> leakedOverReleased;
  for (const HeldRecord &held : records.held) {
    Event release = symbols.eventOf(held.released, records, Released);
    if (release.stack.empty() || release.place()->origin != Origin::User || isResize(release))
      continue;
    const Event holder = symbols.eventOf(held.holder, records, Allocated);
    release.type = holder.type;
    release.container = holder.container;
    // The elements of a container or an array are all alike.
    const bool isElement = holder.isInContainer() || holder.type.ends_with("*");
    const Facts::Number offset = isElement ? Facts::Number() : held.offset;
    const uint64_t slot = slotKey(release, offset);
    leakedOverReleased[slot] += held.leaked ? 1 : -1;
    if (held.leaked)
      byLeakedEvent[held.leaked].push_back({std::move(release), offset, slot,
                                            held.isOlder && !isElement ? leastEvidenceIfOlder : 1});
  }
  for (auto [finding, record] : llvm::zip(findings, records.findings))
    if (finding.kind == Kind::Leak && finding.owners.empty())
      for (const Sighting &sighting : byLeakedEvent[record.events[Allocated]])
        if (leakedOverReleased[sighting.slot] >= sighting.leastEvidence) {
          finding.events[HolderReleased] = sighting.release;
          finding.facts.holderOffset = sighting.offset;
          break;
        }
}

} // namespace heapwarden::report
