#include "tool/report/model/profile.h"

#include "tool/report/model/trail.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;

namespace heapwarden::report {
namespace {

constexpr size_t fewestSamples = 6;
/// Growth must show in each of this many parts of the later half.
constexpr size_t parts = 3;

size_t lastDue(ArrayRef<Sample> samples) {
  for (size_t index = samples.size(); index--;)
    if (samples[index].reason == SampleReason::Due)
      return index;
  return samples.size() - 1;
}

/// The last sample that is no later than this, both in time and in allocated bytes.
size_t sampleAtPart(ArrayRef<Sample> samples, double part) {
  const Sample &last = samples[lastDue(samples)];
  size_t index = 0;
  const auto isBefore = [part](uint64_t value, uint64_t whole) {
    return static_cast<double>(value) <= part * static_cast<double>(whole);
  };
  while (index + 1 < samples.size() &&
         (isBefore(samples[index + 1].microseconds, last.microseconds) ||
          isBefore(samples[index + 1].allocatedBytes, last.allocatedBytes)))
    ++index;
  return index;
}

/// Judged by the bytes that are never given back, so that no burst counts. The parts are equal by
/// `progress`, as far as the samples allow.
bool risesThroughout(ArrayRef<Sample> samples, uint64_t Sample::*progress, ArrayRef<uint64_t> bytes,
                     size_t from, size_t to) {
  const auto floorAt = [&](size_t part) {
    const uint64_t start = samples[from].*progress, length = samples[to].*progress - start;
    size_t index = from + part;
    while (index < to - (parts - part) && samples[index].*progress < start + length * part / parts)
      ++index;
    index = part == parts ? to : index;
    return std::ranges::min(bytes.slice(index, to - index + 1));
  };
  const uint64_t growth = bytes[to] - floorAt(0);
  for (size_t part = 0; part < parts; ++part)
    if (floorAt(part + 1) - floorAt(part) < growth / (4 * parts))
      return false;
  const size_t earlier = std::min(from, to - from);
  return floorAt(parts - 1) > std::ranges::max(bytes.slice(from - earlier, earlier + 1));
}

/// An array that doubles stands still for half of the run, and grows all the same.
bool keepsDoubling(ArrayRef<Sample> samples, ArrayRef<uint64_t> bytes, size_t &from) {
  constexpr size_t fewestSteps = 4;
  size_t steps = 0, beforeLastStep = 0;
  uint64_t level = bytes.back();
  for (size_t index = bytes.size() - 1; index--;) {
    if (!bytes[index] || steps == fewestSteps)
      break;
    // While the array is copied, both the old and the new one are there.
    if (bytes[index] > 2 * level)
      return false;
    if (bytes[index] >= level)
      continue;
    if (bytes[index] > level - level / 4)
      return false;
    level = bytes[index];
    if (steps++ == 0)
      beforeLastStep = index;
  }
  if (steps < fewestSteps || beforeLastStep < sampleAtPart(samples, 0.45))
    return false;
  from = std::min(from, beforeLastStep);
  return true;
}

uint64_t lineKey(const ProfileSite &site) {
  const Event &made = site.allocated;
  return llvm::hash_combine(made.place() ? locationKey(*made.place()) : 0, made.type,
                            made.container);
}

/// Each sum has the event of its line's first site.
llvm::MapVector<uint64_t, ProfileSite> addUpByLine(ArrayRef<ProfileSite> sites) {
  llvm::MapVector<uint64_t, ProfileSite> lines;
  for (const ProfileSite &site : sites) {
    auto [entry, isNew] = lines.try_emplace(lineKey(site), site);
    if (isNew)
      continue;
    ProfileSite &sum = entry->second;
    ++sum.paths;
    std::ranges::transform(sum.bytes, site.bytes, sum.bytes.begin(), std::plus());
    std::ranges::transform(sum.blocks, site.blocks, sum.blocks.begin(), std::plus());
    if (sum.holders.empty())
      sum.holders = site.holders;
  }
  return lines;
}

uint64_t riseOf(ArrayRef<uint64_t> bytes, const Trend &trend) {
  return bytes[trend.to] - std::min(bytes[trend.from], bytes[trend.to]);
}

} // namespace

Profile Profile::byLine() const {
  Profile lines = {command, pid, samples, {}};
  for (ArrayRef part : {growing(), ArrayRef(sites).drop_front(growing().size())})
    for (auto &[key, sum] : addUpByLine(part)) {
      if (sum.trend.growth)
        sum.trend.growth = std::max(sum.trend.growth, riseOf(sum.bytes, sum.trend));
      lines.sites.push_back(std::move(sum));
    }
  std::ranges::stable_sort(llvm::drop_begin(lines.sites, lines.growing().size()), std::greater(),
                           &ProfileSite::mostBytes);
  return lines;
}

ArrayRef<ProfileSite> Profile::growing() const {
  return ArrayRef(sites).take_while([](const ProfileSite &site) { return site.trend.growth != 0; });
}

size_t Profile::peak() const {
  return std::ranges::max_element(samples, {}, &Sample::bytes) - samples.begin();
}

size_t Profile::lastRunning() const {
  const bool hasEnd = samples.size() > 1 && samples.back().reason == SampleReason::End;
  return samples.size() - 1 - (hasEnd && samples.back().bytes < samples.end()[-2].bytes);
}

bool Profile::showsTrends() const { return samples.size() >= fewestSamples; }

std::vector<const ProfileSite *> Profile::largestAt(size_t sample) const {
  std::vector<const ProfileSite *> largest;
  for (const ProfileSite &site : sites)
    if (site.bytes[sample])
      largest.push_back(&site);
  std::ranges::stable_sort(largest, std::greater(),
                           [sample](const ProfileSite *site) { return site->bytes[sample]; });
  return largest;
}

Trend trendOf(ArrayRef<Sample> samples, ArrayRef<uint64_t> bytes) {
  if (samples.size() < fewestSamples)
    return {};
  // A program may release everything as it ends, so the last samples count only by their highest.
  const size_t ending = std::max(sampleAtPart(samples, 0.95), parts);
  Trend trend;
  trend.to = std::max_element(bytes.begin() + ending, bytes.end()) - bytes.begin();
  trend.from = std::min(sampleAtPart(samples, 0.5), trend.to - parts);
  // A pause distorts the time, and one vast buffer the allocated bytes.
  if (!risesThroughout(samples, &Sample::allocatedBytes, bytes, trend.from, trend.to) &&
      !risesThroughout(samples, &Sample::microseconds, bytes, trend.from, trend.to) &&
      !keepsDoubling(samples, bytes.take_front(trend.to + 1), trend.from))
    return trend;
  const uint64_t growth = riseOf(bytes, trend);
  constexpr uint64_t leastGrowth = 2048;
  trend.growth = growth >= leastGrowth ? growth : 0;
  return trend;
}

void rankSites(Profile &profile) {
  // A cache that many call paths fill may grow by little, or by fits, on each.
  llvm::MapVector<uint64_t, ProfileSite> lines = addUpByLine(profile.sites);
  for (ProfileSite &sum : llvm::make_second_range(lines))
    sum.trend = trendOf(profile.samples, sum.bytes);
  llvm::DenseMap<uint64_t, uint64_t> growthOfLine;
  for (ProfileSite &site : profile.sites) {
    site.trend = trendOf(profile.samples, site.bytes);
    if (const Trend line = lines[lineKey(site)].trend; line.growth && !site.trend.growth)
      site.trend = {line.from, line.to, riseOf(site.bytes, line)};
    growthOfLine[lineKey(site)] += site.trend.growth;
  }
  std::ranges::stable_sort(profile.sites, std::greater(), [&](const ProfileSite &site) {
    return std::tuple(site.trend.growth ? growthOfLine[lineKey(site)] : 0, site.trend.growth,
                      site.mostBytes());
  });
}

void addProfile(Report &report, std::shared_ptr<Profile> profile) {
  constexpr size_t maxProfiles = 8;
  if (!profile)
    return;
  report.profiles.push_back(std::move(profile));
  std::ranges::stable_sort(report.profiles, std::greater(), [](const auto &each) {
    return std::pair(each->sites.empty() ? 0 : each->sites.front().trend.growth,
                     each->samples[each->peak()].bytes);
  });
  if (report.profiles.size() > maxProfiles)
    report.profiles.pop_back();
}

} // namespace heapwarden::report
