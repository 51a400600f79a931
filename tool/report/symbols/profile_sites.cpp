#include "tool/report/symbols/profile_sites.h"

#include "tool/report/model/trail.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

namespace heapwarden::report {
namespace {

/// A large program has a great many stacks, and most of them hold next to nothing.
constexpr size_t maxSymbolized = 2000, maxSites = 500;

/// The events that have one stack. A block's event changes when a hook gives it its type.
struct Stack {
  std::vector<uint64_t> events;
  /// Its growth, and the most bytes that it held.
  std::pair<uint64_t, uint64_t> weight;
};

void addUsage(ProfileSite &site, const Stack &stack, const Records &records) {
  site.bytes.resize(records.samples.size());
  site.blocks.resize(records.samples.size());
  for (const uint64_t event : stack.events) {
    llvm::ArrayRef changes = records.usage.at(event);
    UsageRecord usage;
    for (size_t sample = changes.front().sample; sample < site.bytes.size(); ++sample) {
      for (; !changes.empty() && changes.front().sample == sample; changes = changes.drop_front())
        usage = changes.front();
      site.bytes[sample] += usage.bytes;
      site.blocks[sample] += usage.blocks;
    }
  }
}

std::vector<Stack> heaviestStacks(const Records &records) {
  std::map<decltype(EventRecord::frames), Stack> byFrames;
  for (const uint64_t event : llvm::make_first_range(records.usage))
    byFrames[records.events.at(event).frames].events.push_back(event);
  std::vector<Stack> stacks;
  for (Stack &stack : llvm::make_second_range(byFrames)) {
    ProfileSite site;
    addUsage(site, stack, records);
    stack.weight = {trendOf(records.samples, site.bytes).growth, site.mostBytes()};
    stacks.push_back(std::move(stack));
  }
  std::ranges::stable_sort(stacks, std::greater(), &Stack::weight);
  stacks.resize(std::min(stacks.size(), maxSymbolized));
  return stacks;
}

/// Copies of a loop's body, and the depths of a recursion, are one site.
uint64_t keyOf(const Event &event) {
  llvm::hash_code key = llvm::hash_combine(event.type, event.container);
  std::set<uint64_t> seen;
  for (const Frame &frame : event.stack)
    if ((frame.origin != Origin::System || &frame == event.site()) &&
        seen.insert(locationKey(frame)).second)
      key = llvm::hash_combine(key, locationKey(frame));
  return key;
}

std::vector<ChainLink> chainOf(const HoldersRecord &record, const Records &records,
                               Symbolizer &symbolizer) {
  std::vector<ChainLink> chain = {symbolizer.rootOf(record, records)};
  uint64_t previous = 0;
  for (const uint64_t id : record.chain) {
    const Event event = symbolizer.eventOf(id, records, Allocated);
    const ChainLink link = {"block", event.type, event.container,
                            event.place() ? *event.place() : Frame()};
    const uint64_t key = llvm::hash_combine(link.name, link.container, locationKey(link.place));
    if (std::exchange(previous, key) != key)
      chain.push_back(link);
  }
  return chain;
}

} // namespace

std::shared_ptr<Profile> profileOf(const Records &records, Symbolizer &symbolizer) {
  if (records.samples.empty())
    return nullptr;
  auto profile = std::make_shared<Profile>();
  profile->command = records.command.empty() ? "" : records.command.front();
  profile->pid = records.pid;
  profile->samples = records.samples;
  std::map<uint64_t, size_t> indexOfKey;
  for (const Stack &stack : heaviestStacks(records)) {
    // A refinement is made after the event that it refines.
    Event event = symbolizer.eventOf(stack.events.back(), records, Allocated);
    const auto [entry, isNew] = indexOfKey.try_emplace(keyOf(event), profile->sites.size());
    if (isNew)
      profile->sites.emplace_back().allocated = std::move(event);
    ProfileSite &site = profile->sites[entry->second];
    addUsage(site, stack, records);
    for (const uint64_t id : llvm::reverse(stack.events))
      if (site.holders.empty() && records.holders.contains(id))
        site.holders = chainOf(records.holders.at(id), records, symbolizer);
  }
  rankSites(*profile);
  profile->sites.resize(std::min(profile->sites.size(), maxSites));
  return profile;
}

} // namespace heapwarden::report
