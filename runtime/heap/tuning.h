// What mallopt can change.
#pragma once

#include "runtime/heap/size_class.h"

namespace heapwarden {

struct Tuning {
  static constexpr size_t lowestMapThreshold = 489;

  void setMapThreshold(size_t bytes) {
    mapThreshold = bytes = std::max(bytes, lowestMapThreshold);
    smallSizeEnd = std::min(bytes, largestSmallSize + 1);
  }

  /// Sizes below this come from runs.
  size_t smallSizeEnd = largestSmallSize + 1;
  /// Sizes from this up get a mapping of their own.
  size_t mapThreshold = 128 * kibibyte;
  /// Half of Linux's default limit, which leaves the program its share.
  size_t mostMappings = 32768;
  /// Free space at the top of the heap is given back when it is larger than this.
  size_t trimThreshold = mebibyte;
  /// Until the program sets the threshold, it rises whenever a trim has to be undone.
  bool trimThresholdAdapts = true;
  /// Spare room added to each growth, and kept by an automatic trim.
  size_t topPad = 128 * kibibyte;
};

inline constinit Tuning tuning;

} // namespace heapwarden
