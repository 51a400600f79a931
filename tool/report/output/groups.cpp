#include "tool/report/output/groups.h"

#include "tool/report/model/trail.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <unordered_map>

namespace heapwarden::report {
namespace {

uint64_t siteKey(const Finding &finding) {
  uint64_t key = llvm::hash_combine(finding.kind, finding.status, finding.indirect,
                                    finding.owners.empty(), finding.cycle.has_value());
  // Two errors at one site may still differ in what they say.
  if (!finding.countsBlocks())
    key = llvm::hash_combine(key, finding.message);
  for (const std::optional<Event> &event : finding.events)
    if (const Frame *place = event ? event->place() : nullptr)
      key = llvm::hash_combine(key, locationKey(*place), event->form, event->type);
  return key;
}

void addUp(Group &group) {
  Finding &total = group.total = *group.paths.front();
  if (group.paths.size() == 1)
    return;
  llvm::SetVector<llvm::StringRef> commands(total.commands.begin(), total.commands.end());
  for (const Finding *path : llvm::drop_begin(group.paths)) {
    total.count = llvm::SaturatingAdd(total.count, path->count);
    commands.insert(path->commands.begin(), path->commands.end());
    if (total.countsBlocks()) {
      total.blocks = llvm::SaturatingAdd(total.blocks, path->blocks);
      total.bytes = llvm::SaturatingAdd(total.bytes, path->bytes);
    }
  }
  total.commands.assign(commands.begin(), commands.end());
  if (total.countsBlocks())
    total.message = messageOf(total);
}

/// Moves each group under the first root that leads to it.
std::vector<Group> nest(std::vector<Group> &groups, const std::vector<std::vector<unsigned>> &owned,
                        const std::vector<bool> &hasOwner) {
  std::vector<Group> roots;
  std::vector<bool> placed(groups.size());
  // The second round takes groups that own each other.
  for (bool needsRoot : {true, false})
    for (unsigned index = 0; index < groups.size(); ++index) {
      if (placed[index] || (needsRoot && hasOwner[index]))
        continue;
      placed[index] = true;
      Group &root = roots.emplace_back(std::move(groups[index]));
      std::vector<unsigned> reached = {index};
      for (size_t next = 0; next < reached.size(); ++next)
        for (unsigned member : owned[reached[next]])
          if (!placed[member]) {
            placed[member] = true;
            reached.push_back(member);
            root.ownedBytes = llvm::SaturatingAdd(root.ownedBytes, groups[member].total.bytes);
            root.owned.emplace_back(std::move(groups[member])).isOwned = true;
          }
    }
  return roots;
}

} // namespace

std::vector<std::string> Group::notes(llvm::StringRef folder) const {
  std::vector<std::string> notes = notesOf(total);
  if (total.cycle && !isOwned) {
    std::vector<std::string> members;
    const auto add = [&](const Finding &member) {
      const std::optional<Event> &made = member.events[Allocated];
      if (member.cycle && made && made->place())
        members.push_back((made->type.empty() ? "a block" : quoted(made->type)) + " from " +
                          locationOf(*made->place(), folder));
    };
    add(total);
    for (const Group &group : owned)
      add(group.total);
    notes.push_back("these blocks keep each other alive: " + llvm::join(members, ", "));
  }
  if (ownedBytes)
    notes.push_back(counted(ownedBytes, total.countsBlocks() ? "more byte" : "byte") +
                    (ownedBytes == 1 ? " is" : " are") + " leaked as a result");
  return notes;
}

std::vector<Group> groupFindings(const std::vector<Finding> &findings,
                                 llvm::function_ref<bool(const Finding &)> isWanted) {
  std::vector<Group> groups;
  std::vector<std::optional<unsigned>> groupOf(findings.size());
  std::unordered_map<uint64_t, unsigned> bySite;
  for (auto [finding, group] : llvm::zip(findings, groupOf)) {
    if (!isWanted(finding))
      continue;
    const auto [entry, isNew] = bySite.try_emplace(siteKey(finding), groups.size());
    if (isNew)
      groups.emplace_back();
    group = entry->second;
    groups[entry->second].paths.push_back(&finding);
  }
  llvm::for_each(groups, addUp);

  std::vector<std::vector<unsigned>> owned(groups.size());
  std::vector<bool> hasOwner(groups.size());
  for (unsigned index = 0; index < findings.size(); ++index) {
    const auto link = [&](unsigned owner) {
      const std::optional<unsigned> from = groupOf[owner], to = groupOf[index];
      if (from && to && from != to && findings[owner].status == findings[index].status) {
        owned[*from].push_back(*to);
        hasOwner[*to] = true;
      }
    };
    llvm::for_each(findings[index].owners, link);
    link(findings[index].cycle.value_or(index));
  }
  std::vector<Group> roots = nest(groups, owned, hasOwner);
  const auto rank = [](const Group &group) {
    const Finding &total = group.total;
    return total.countsBlocks() ? std::tuple(total.status, total.kind,
                                             ~llvm::SaturatingAdd(total.bytes, group.ownedBytes))
                                : std::tuple(total.status, Kind{}, uint64_t{0});
  };
  llvm::stable_sort(roots, [&](const Group &a, const Group &b) { return rank(a) < rank(b); });
  return roots;
}

} // namespace heapwarden::report
