#include "tool/report/output/call_tree.h"

#include "tool/report/model/trail.h"

#include "llvm/ADT/STLExtras.h"

namespace heapwarden::report {
namespace {

/// Browsers stop nesting elements at some depth, and a report may come from anywhere.
constexpr size_t maxDepth = 128;

void sortChildren(CallTree &tree) {
  std::ranges::stable_sort(tree.children, std::greater(), &CallTree::bytes);
  llvm::for_each(tree.children, sortChildren);
}

} // namespace

CallTree CallTree::of(const Profile &profile, size_t sample, Root root) {
  CallTree tree;
  tree.bytes = profile.samples[sample].bytes;
  for (const ProfileSite *site : profile.largestAt(sample)) {
    std::vector<const Frame *> frames;
    for (const Frame &frame : site->allocated.stack)
      if ((frame.origin != Origin::System || &frame == site->allocated.site()) &&
          frames.size() < maxDepth)
        frames.push_back(&frame);
    if (root == Root::Outermost)
      std::ranges::reverse(frames);
    CallTree *node = &tree;
    for (const Frame *frame : frames) {
      const auto found = llvm::find_if(node->children, [&](const CallTree &child) {
        return locationKey(*child.frame) == locationKey(*frame);
      });
      node = found == node->children.end() ? &node->children.emplace_back() : &*found;
      node->frame = frame;
      node->bytes += site->bytes[sample];
      node->isGrowing |= site->trend.growth != 0;
    }
    node->sites.push_back(site);
  }
  sortChildren(tree);
  return tree;
}

} // namespace heapwarden::report
