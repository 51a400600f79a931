#include "tool/report/judge/merge.h"

#include "tool/report/judge/identity.h"
#include "tool/report/model/trail.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace heapwarden::report {
namespace {

/// How many commands, and how many tests, a finding names.
constexpr size_t maxNames = 50;
constexpr unsigned maxFollowerDepth = 64;

std::vector<unsigned> indexesOf(const std::vector<Finding> &findings) {
  std::vector<unsigned> indexes(findings.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

void addNames(std::vector<llvm::StringRef> &into, llvm::ArrayRef<llvm::StringRef> names) {
  for (llvm::StringRef name : names)
    if (into.size() < maxNames && !llvm::is_contained(into, name))
      into.push_back(name);
}

void absorb(Finding &into, Finding &other) {
  // The access that was caught in the act says more than the damage.
  if (!into.events[Accessed] && other.events[Accessed])
    std::swap(into, other);
  if (!into.events[Holder] && !into.events[HolderReleased] && into.holderModule.empty()) {
    into.events[HolderReleased] = other.events[HolderReleased];
    into.events[Holder] = other.events[Holder];
    into.holderModule = other.holderModule;
    into.holderSymbol = other.holderSymbol;
    into.facts.holderOffset = other.facts.holderOffset;
  }
  const bool sameEvidence =
      into.facts.seenBy == other.facts.seenBy && into.facts.access == other.facts.access;
  into.count = sameEvidence ? llvm::SaturatingAdd(into.count, other.count)
                            : std::max(into.count, other.count);
  if (into.countsBlocks()) {
    into.blocks = llvm::SaturatingAdd(into.blocks, other.blocks);
    into.bytes = llvm::SaturatingAdd(into.bytes, other.bytes);
    into.message.clear();
  }
  into.shown |= other.shown;
  into.facts.siteAlsoMatches |= other.facts.siteAlsoMatches;
  if (into.drawing.empty() && into.bytes == other.bytes)
    into.drawing = other.drawing;
  llvm::append_range(into.owners, other.owners);
  addNames(into.commands, other.commands);
  addNames(into.tests, other.tests);
}

/// Folds each finding into `target[index]`, which is either itself or one that stays.
void fold(std::vector<Finding> &findings, const std::vector<unsigned> &target) {
  std::vector<unsigned> newIndex(findings.size());
  unsigned kept = 0;
  for (unsigned index : llvm::seq<unsigned>(findings.size()))
    if (target[index] == index)
      newIndex[index] = kept++;
    else
      absorb(findings[target[index]], findings[index]);
  for (unsigned index : llvm::seq<unsigned>(findings.size()))
    if (target[index] != index)
      newIndex[index] = newIndex[target[index]];
    else if (newIndex[index] != index)
      findings[newIndex[index]] = std::move(findings[index]);
  findings.resize(kept);
  relink(findings, newIndex);
}

uint64_t extend(uint64_t key, const Frame *frame) {
  return llvm::hash_combine(key, locationKey(*frame));
}

uint64_t extend(uint64_t key, const Trail &trail) {
  for (const Frame *frame : trail)
    key = extend(key, frame);
  return key;
}

/// What findings must share to be one, apart from their stacks.
uint64_t natureKey(const Finding &finding) {
  uint64_t key = llvm::hash_combine(
      finding.kind, finding.status, finding.suppressedByProgram, finding.indirect,
      finding.pointsBack, finding.owners.empty(), finding.cycle.has_value(),
      finding.countsBlocks() && finding.shown, finding.facts.cause, finding.facts.region,
      finding.facts.variable, finding.follows.has_value());
  if (const std::optional<Event> &event = finding.events[Allocated])
    key = llvm::hash_combine(key, event->form.word(), event->type);
  if (const std::optional<Event> &event = finding.events[Released]; event && !finding.isAccess())
    key = llvm::hash_combine(key, event->form.word(), event->type);
  return key;
}

/// The key of everything but the allocation's stack.
uint64_t faultKey(const Finding &finding) {
  uint64_t key = natureKey(finding);
  for (Role role : {Released, FirstReleased, Accessed})
    key = extend(llvm::hash_combine(key, role), trailOf(finding, role));
  return key;
}

bool hasCutAllocation(const Finding &finding) {
  const std::optional<Event> &event = finding.events[Allocated];
  return event && event->cut;
}

void foldEqual(std::vector<Finding> &findings) {
  std::unordered_map<uint64_t, unsigned> first;
  std::vector<unsigned> target;
  for (auto [index, finding] : llvm::enumerate(findings)) {
    const uint64_t key = extend(faultKey(finding), trailOf(finding, Allocated));
    target.push_back(first.try_emplace(key, index).first->second);
    Finding &kept = findings[target.back()];
    if (hasCutAllocation(kept) && !hasCutAllocation(finding))
      std::swap(kept.events[Allocated], finding.events[Allocated]);
  }
  fold(findings, target);
}

/// A cut stack that starts several longer ones could be any of them, and stays apart.
void foldCut(std::vector<Finding> &findings) {
  if (llvm::none_of(findings, hasCutAllocation))
    return;
  std::vector<std::vector<uint64_t>> prefixes(findings.size());
  std::vector<uint64_t> whole;
  std::unordered_set<uint64_t> continued;
  for (auto [finding, keys] : llvm::zip(findings, prefixes)) {
    uint64_t key = faultKey(finding);
    for (const Frame *frame : trailOf(finding, Allocated))
      keys.push_back(key = extend(key, frame));
    if (!keys.empty())
      keys.pop_back();
    continued.insert(keys.begin(), keys.end());
    whole.push_back(key);
  }
  std::vector<unsigned> target = indexesOf(findings);
  std::unordered_map<uint64_t, llvm::SmallVector<unsigned, 1>> longer;
  const auto isStart = [&](unsigned index) {
    return hasCutAllocation(findings[index]) && continued.contains(whole[index]);
  };
  for (unsigned index : target)
    if (isStart(index))
      longer[whole[index]];
  for (unsigned index : target)
    for (uint64_t key : prefixes[index])
      if (auto found = longer.find(key); found != longer.end() && !isStart(index))
        found->second.push_back(index);
  for (unsigned &index : target)
    if (isStart(index) && longer[whole[index]].size() == 1)
      index = longer[whole[index]].front();
  fold(findings, target);
}

} // namespace

void mergeRepeats(std::vector<Finding> &findings) {
  foldEqual(findings);
  foldCut(findings);
}

void mergeShard(std::vector<Finding> &findings, std::vector<Finding> shard) {
  const Matches matches = matchFindings(findings, shard, Source::Same);
  const size_t before = findings.size();
  append(findings, std::move(shard));
  std::vector<unsigned> target = indexesOf(findings);
  for (auto [index, match] : llvm::enumerate(matches.earlierOf))
    if (match)
      target[before + index] = *match;
  fold(findings, target);
}

void addCrash(std::vector<Crash> &crashes, Crash crash) {
  const auto keyOf = [](const Crash &each) {
    const Frame *place = each.event.place();
    return std::pair(each.signal, place ? locationKey(*place) : 0);
  };
  const auto same = std::ranges::find(crashes, keyOf(crash), keyOf);
  if (same == crashes.end())
    crashes.push_back(std::move(crash));
  else
    same->count = llvm::SaturatingAdd(same->count, crash.count);
}

void foldFollowers(std::vector<Finding> &findings) {
  // A damaged report may have findings that follow each other in a ring.
  const auto hasFirstCause = [&](const Finding *finding) {
    for (unsigned step = 0; step < maxFollowerDepth && finding->follows; ++step)
      finding = &findings[*finding->follows];
    return !finding->follows;
  };
  for (Finding &finding : findings) {
    const Finding *leader = finding.follows ? &findings[*finding.follows] : nullptr;
    finding.isFolded = leader && (leader->fails() || leader->status == finding.status) &&
                       leader->kind != Kind::Reachable && hasFirstCause(leader);
  }
}

void sortFindings(std::vector<Finding> &findings) {
  const auto rank = [](const Finding &finding) {
    const Frame *place = finding.place();
    const bool bySize = finding.countsBlocks();
    return std::tuple(bySize ? finding.kind : Kind{}, finding.indirect, bySize ? ~finding.bytes : 0,
                      place ? place->file : "", place ? place->line : 0);
  };
  std::vector<decltype(rank(findings.front()))> ranks;
  llvm::transform(findings, std::back_inserter(ranks), rank);
  std::vector<unsigned> order = indexesOf(findings), newIndex(findings.size());
  llvm::stable_sort(order, [&](unsigned a, unsigned b) { return ranks[a] < ranks[b]; });
  std::vector<Finding> sorted;
  sorted.reserve(findings.size());
  for (unsigned index : order) {
    newIndex[index] = sorted.size();
    sorted.push_back(std::move(findings[index]));
  }
  relink(sorted, newIndex);
  findings = std::move(sorted);
}

} // namespace heapwarden::report
