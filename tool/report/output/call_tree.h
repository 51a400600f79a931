// The live bytes of one sample, added up along the sites' stacks.
#pragma once

#include "tool/report/model/profile.h"

namespace heapwarden::report {

struct CallTree {
  enum class Root : bool { Outermost, Innermost };
  /// Leaves out the frames of the C and C++ libraries, unless a stack has no others.
  static CallTree of(const Profile &profile, size_t sample, Root root);

  /// Null at the root, which has all of the sample's bytes.
  const Frame *frame = nullptr;
  uint64_t bytes = 0;
  bool isGrowing = false;
  /// The sites whose stacks end here.
  std::vector<const ProfileSite *> sites;
  /// The largest first.
  std::vector<CallTree> children;
};

} // namespace heapwarden::report
