// One process's live memory over time. docs/profile.md describes the same fields as JSON.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/ArrayRef.h"

namespace heapwarden::report {

using protocol::SampleReason;

struct Sample {
  uint64_t microseconds = 0, allocatedBytes = 0, bytes = 0, blocks = 0;
  SampleReason reason = SampleReason::Due;
};

/// How a site's bytes went in the later part of the run, between two samples.
struct Trend {
  size_t from = 0, to = 0;
  /// 0 unless it keeps growing.
  uint64_t growth = 0;
};

/// One step on the way to a site's blocks.
struct ChainLink {
  /// "global", "frame" or "other" for the first, and "block" for the rest.
  llvm::StringRef kind;
  /// Of the variable, the function or the type, where it is known.
  llvm::StringRef name;
  llvm::StringRef container;
  Frame place;
};

/// The blocks of one type that one call path made.
struct ProfileSite {
  Event allocated;
  /// A value for each sample.
  std::vector<uint64_t> bytes, blocks;
  Trend trend;
  /// How many call paths it adds up.
  size_t paths = 1;
  std::vector<ChainLink> holders;

  uint64_t mostBytes() const { return std::ranges::max(bytes); }
};

struct Profile {
  llvm::StringRef command;
  uint64_t pid = 0;
  /// There is at least one.
  std::vector<Sample> samples;
  /// Those that keep growing, from the steepest line first, and then the largest.
  std::vector<ProfileSite> sites;

  /// The same, with the sites of one line and type added up: the growing ones, and the others.
  Profile byLine() const;
  llvm::ArrayRef<ProfileSite> growing() const;
  size_t peak() const;
  /// The last sample before the process began to end.
  size_t lastRunning() const;
  /// Whether there are enough samples to tell growth by.
  bool showsTrends() const;
  /// The sites that have blocks at a sample, the largest first.
  std::vector<const ProfileSite *> largestAt(size_t sample) const;
};

Trend trendOf(llvm::ArrayRef<Sample> samples, llvm::ArrayRef<uint64_t> bytes);

/// Finds the sites' trends, and puts the sites in order.
void rankSites(Profile &profile);

/// Keeps the few processes that grow most, or else are largest, in that order.
void addProfile(Report &report, std::shared_ptr<Profile> profile);

} // namespace heapwarden::report
