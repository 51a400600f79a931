#include "tool/report/output/profile_text.h"

#include "tool/report/model/names.h"
#include "tool/report/output/profile_wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t maxGrowing = 5, maxRows = 5, maxChanges = 10;

bool isGrowing(const ProfileSite &site) { return site.trend.growth != 0; }

uint64_t distance(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

std::string changeText(uint64_t before, uint64_t after) {
  return (after < before ? "-" : "+") + sizeText(distance(before, after));
}

/// A site as another build has it too: lines move, but types and functions stay.
std::string identityOf(const Event &event) {
  std::string identity = (event.container + "\n" + event.type).str();
  for (const Frame &frame : event.stack)
    if (frame.origin != Origin::System)
      identity += "\n" + stem(frame.function).str();
  return identity;
}

} // namespace

void ProfilePrinter::printRow(StringRef size, const ProfileSite &site, StringRef remark) {
  printer.printLine(llvm::formatv("{0,14}  {1}{2}{3}", size, labelOf(site, folder),
                                  remark.empty() ? "" : ", ", remark)
                        .str());
}

void ProfilePrinter::printGrowing(const Profile &profile) {
  const ArrayRef<ProfileSite> growing = profile.growing();
  for (const ProfileSite &site : growing.take_front(maxGrowing)) {
    printer.printEvent(site.allocated, growthOf(site, profile));
    if (!site.holders.empty())
      printer.printLine("    " + holdersOf(site, folder));
  }
  if (growing.size() > maxGrowing)
    printer.printMessage("note", "--json lists " +
                                     counted(growing.size() - maxGrowing, "more growing line"));
}

void ProfilePrinter::printSteady(const Profile &profile) {
  const size_t last = profile.lastRunning();
  std::vector<const ProfileSite *> steady = profile.largestAt(last);
  std::erase_if(steady, [&](const ProfileSite *site) {
    return isGrowing(*site) || site->bytes[last] < profile.samples[last].bytes / 100;
  });
  if (!steady.empty())
    printer.printMessage("note", "large, but not growing:");
  for (const ProfileSite *site : ArrayRef(steady).take_front(maxRows)) {
    const uint64_t level = site->bytes[last];
    size_t since = last;
    while (since > 0 && distance(site->bytes[since - 1], level) <= level / 20)
      --since;
    printRow(sizeText(level), *site,
             since == last ? ""
                           : "level since " + durationText(profile.samples[since].microseconds));
  }
}

void ProfilePrinter::printLargest(const Profile &profile, size_t sample) {
  const std::vector<const ProfileSite *> largest = profile.largestAt(sample);
  for (const ProfileSite *site : ArrayRef(largest).take_front(maxRows))
    printRow(sizeText(site->bytes[sample]), *site, counted(site->blocks[sample], "block"));
}

void ProfilePrinter::printChanges(std::vector<Change> changes) {
  std::erase_if(changes, [](const Change &each) { return each.before == each.after; });
  std::ranges::stable_sort(changes, std::greater(),
                           [](const Change &each) { return distance(each.before, each.after); });
  for (const Change &change : ArrayRef(changes).take_front(maxChanges))
    printRow(changeText(change.before, change.after), *change.site,
             "now " + sizeText(change.after) + change.remark.str());
}

void ProfilePrinter::printProfiles(const Report &report) {
  for (const std::shared_ptr<Profile> &byPath : report.profiles) {
    const Profile profile = byPath->byLine();
    const bool isFirst = byPath == report.profiles.front();
    if (!isFirst && profile.growing().empty())
      break;
    printer.printMessage("note", "profile of " + titleOf(profile) + lackOfGrowth(profile));
    printGrowing(profile);
    if (!isFirst)
      continue;
    if (profile.showsTrends())
      printSteady(profile);
    const Sample &peak = profile.samples[profile.peak()];
    printer.printMessage("note", "the peak was " + sizeText(peak.bytes) + ", at " +
                                     durationText(peak.microseconds) + ":");
    printLargest(profile, profile.peak());
  }
}

void ProfilePrinter::printSnapshot(const Profile &byPath) {
  const Profile profile = byPath.byLine();
  const size_t last = profile.samples.size() - 1;
  const Sample &now = profile.samples[last];
  printer.printMessage("note", "snapshot of " + titleOf(profile) + "; " + sizeText(now.bytes) +
                                   " live in " + counted(now.blocks, "block") + ":");
  printLargest(profile, last);
  size_t earlier = last;
  for (size_t index = 0; index < last; ++index)
    if (profile.samples[index].reason == SampleReason::Signal)
      earlier = index;
  if (earlier < last) {
    const Sample &then = profile.samples[earlier];
    printer.printMessage("note", changeText(then.bytes, now.bytes) + " since the snapshot at " +
                                     durationText(then.microseconds) + ":");
    std::vector<Change> changes;
    changes.reserve(profile.sites.size());
    for (const ProfileSite &site : profile.sites)
      changes.push_back({&site, site.bytes[earlier], site.bytes[last], ""});
    printChanges(std::move(changes));
  }
  printGrowing(profile);
}

void ProfilePrinter::printComparison(const Profile &before, const Profile &after) {
  compareAt("the peak", before, before.peak(), after, after.peak());
  if (before.peak() != before.lastRunning() || after.peak() != after.lastRunning())
    compareAt("the heap late in the run", before, before.lastRunning(), after, after.lastRunning());
}

void ProfilePrinter::compareAt(StringRef what, const Profile &before, size_t sampleBefore,
                               const Profile &after, size_t sampleAfter) {
  std::map<std::string, Change> changes;
  for (const ProfileSite &site : llvm::reverse(before.sites)) {
    Change &change = changes[identityOf(site.allocated)];
    change.site = &site;
    change.before += site.bytes[sampleBefore];
    if (isGrowing(site))
      change.remark = ", no longer growing";
  }
  for (const ProfileSite &site : llvm::reverse(after.sites)) {
    Change &change = changes[identityOf(site.allocated)];
    change.site = &site;
    change.after += site.bytes[sampleAfter];
    if (isGrowing(site))
      change.remark = change.remark.empty() || change.remark.contains("newly") ? ", newly growing"
                                                                               : ", still growing";
  }
  const uint64_t was = before.samples[sampleBefore].bytes, is = after.samples[sampleAfter].bytes;
  printer.printMessage("note", what.str() + " went from " + sizeText(was) + " to " + sizeText(is) +
                                   " (" + changeText(was, is) + "):");
  const auto values = llvm::make_second_range(changes);
  printChanges({values.begin(), values.end()});
}

} // namespace heapwarden::report
