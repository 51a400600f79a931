#include "tool/report/model/cycles.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace heapwarden::report {
namespace {

bool isControlBlock(const Event &made) {
  return made.container.empty() && !made.stack.empty() &&
         made.stack.front().origin == Origin::System &&
         made.stack.front().file.contains("shared_ptr");
}

/// Whether the standard library made the block for its own use.
bool isPart(const Event &made) {
  return made.isInContainer() || isControlBlock(made) || stem(made.type) == unnamed;
}

/// An owner is made before its parts, or by a caller of the code that makes them.
std::pair<bool, std::vector<unsigned>> depthOf(const Event &made) {
  std::vector<unsigned> lines;
  for (const Frame &frame : llvm::reverse(made.stack))
    if (frame.origin != Origin::System)
      lines.push_back(frame.line);
  return {isPart(made), lines};
}

} // namespace

void resolveBackPointers(std::vector<Finding> &findings) {
  std::map<unsigned, std::vector<unsigned>> rings;
  for (auto [index, finding] : llvm::enumerate(findings))
    if (finding.cycle)
      rings[*finding.cycle].push_back(index);
  const auto made = [&](unsigned index) -> const Event & {
    return findings[index].event(Allocated);
  };
  for (const auto &[first, members] : rings) {
    const unsigned owner =
        std::ranges::min(members, {}, [&](unsigned index) { return depthOf(made(index)); });
    const auto sharesOwner = [&](unsigned index) {
      return isControlBlock(made(index)) &&
             (made(index).type.empty() || made(index).type.contains(stem(made(owner).type)));
    };
    if (made(owner).container.ends_with("_shared") || llvm::any_of(members, sharesOwner))
      continue;
    for (unsigned index : members) {
      Finding &member = findings[index];
      member.cycle.reset();
      if (index != owner) {
        member.indirect = true;
        member.pointsBack = made(index).container.empty();
        member.owners = {owner};
      }
    }
  }
}

} // namespace heapwarden::report
