#include "tool/report/output/groups.h"

#include "tool/report/model/trail.h"
#include "tool/report/output/causes.h"
#include "tool/report/output/notes.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <unordered_map>

namespace heapwarden::report {
namespace {

constexpr size_t maxTestsNamed = 3;

/// Greater for a path that says more: the faulting line, a whole stack, a write, the most bytes.
auto worthOf(const Finding *path) {
  return std::tuple(path->shown, path->events[Accessed].has_value(),
                    path->events[HolderReleased].has_value(), !path->event(Allocated).cut,
                    path->facts.access == Access::Write && path->kind != Kind::UseAfterFree,
                    path->countsBlocks() ? path->bytes : 0);
}

void addUp(Group &group) {
  const auto best = std::ranges::max_element(group.paths, {}, worthOf);
  std::rotate(group.paths.begin(), best, best + 1);
  Finding &total = group.total = *group.paths.front();
  if (group.paths.size() == 1)
    return;
  std::unordered_map<uint64_t, const Finding *> firstOnLine;
  for (const Finding *path : group.paths)
    firstOnLine.try_emplace(lineKey(*path), path);
  std::ranges::stable_partition(
      group.paths, [&](const Finding *path) { return firstOnLine[lineKey(*path)] == path; });
  group.lines = firstOnLine.size();
  llvm::SetVector<llvm::StringRef> commands(total.commands.begin(), total.commands.end()),
      tests(total.tests.begin(), total.tests.end());
  const auto before = [](const Finding &leak) {
    return leak.baselineBlocks            ? leak.baselineBlocks
           : leak.status == Status::Known ? leak.blocks
                                          : 0;
  };
  uint64_t baselineBlocks = before(total);
  bool hasGrown = total.baselineBlocks;
  for (const Finding *path : llvm::drop_begin(group.paths)) {
    total.count = llvm::SaturatingAdd(total.count, path->count);
    commands.insert(path->commands.begin(), path->commands.end());
    tests.insert(path->tests.begin(), path->tests.end());
    if (total.countsBlocks()) {
      total.blocks = llvm::SaturatingAdd(total.blocks, path->blocks);
      total.bytes = llvm::SaturatingAdd(total.bytes, path->bytes);
      baselineBlocks = llvm::SaturatingAdd(baselineBlocks, before(*path));
      hasGrown |= path->baselineBlocks != 0;
    }
  }
  total.commands.assign(commands.begin(), commands.end());
  total.tests.assign(tests.begin(), tests.end());
  total.baselineBlocks = hasGrown ? baselineBlocks : 0;
  if (!total.countsBlocks())
    return;
  const Event &made = total.event(Allocated);
  const bool hasOtherMakers = llvm::any_of(group.paths, [&](const Finding *path) {
    return makerOfBlocks(path->event(Allocated)) != makerOfBlocks(made);
  });
  total.message = leakMessage(total, hasOtherMakers);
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
            if (groups[member].total.countsBlocks())
              root.ownedBytes = llvm::SaturatingAdd(root.ownedBytes, groups[member].total.bytes);
            root.owned.emplace_back(std::move(groups[member])).isOwned = true;
          }
    }
  return roots;
}

} // namespace

std::vector<std::string> Group::notes(llvm::StringRef folder) const {
  std::vector<std::string> notes = notesOf(total);
  if (!total.tests.empty() && !isOwned) {
    const llvm::ArrayRef named = llvm::ArrayRef(total.tests).take_front(maxTestsNamed);
    const size_t others = total.tests.size() - named.size();
    notes.insert(notes.begin(), (total.tests.size() == 1 ? "in the test " : "in the tests ") +
                                    llvm::join(llvm::map_range(named, quoted), ", ") +
                                    (others ? " and " + number(others) + " more" : ""));
  }
  const Event &made = total.event(Allocated);
  if (total.kind == Kind::Leak && !made.member.empty() && !total.events[HolderReleased] &&
      lines > 1)
    notes.push_back("several lines store such blocks in the member " +
                    quoted(made.member.ltrim("->")));
  if (total.cycle && !isOwned) {
    std::vector<std::string> members;
    const auto add = [&](const Finding &member) {
      if (const Event &own = member.event(Allocated); member.cycle && own.place())
        members.push_back((own.type.empty() ? "a block" : quoted(own.type)) + " from " +
                          locationOf(*own.place(), folder));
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
  llvm::IntEqClasses causes(findings.size());
  std::unordered_map<uint64_t, unsigned> firstWithKey;
  for (auto [index, finding] : llvm::enumerate(findings))
    if (isWanted(finding))
      for (uint64_t key : causeKeys(finding))
        causes.join(index, firstWithKey.try_emplace(key, index).first->second);
  for (auto [index, finding] : llvm::enumerate(findings)) {
    if (!isWanted(finding))
      continue;
    std::optional<unsigned> &group = groupOf[causes.findLeader(index)];
    if (!group) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[*group].paths.push_back(&finding);
    groupOf[index] = group;
  }
  llvm::for_each(groups, addUp);

  std::vector<std::vector<unsigned>> owned(groups.size());
  std::vector<bool> hasOwner(groups.size());
  for (unsigned index = 0; index < findings.size(); ++index) {
    const Finding &finding = findings[index];
    const auto link = [&](unsigned owner) {
      const std::optional<unsigned> from = groupOf[owner], to = groupOf[index];
      if (from && to && from != to &&
          (finding.isFolded || findings[owner].status == finding.status)) {
        owned[*from].push_back(*to);
        hasOwner[*to] = true;
      }
    };
    llvm::for_each(finding.owners, link);
    link(finding.cycle.value_or(index));
    if (finding.isFolded)
      link(finding.follows.value_or(index));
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

std::map<llvm::StringRef, std::vector<const Group *>>
failuresByTest(const std::vector<Group> &groups) {
  std::map<llvm::StringRef, std::vector<const Group *>> byTest;
  for (const Group &group : groups)
    if (group.total.fails())
      for (llvm::StringRef test : group.total.tests)
        byTest[test].push_back(&group);
  return byTest;
}

} // namespace heapwarden::report
