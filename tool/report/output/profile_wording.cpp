#include "tool/report/output/profile_wording.h"

#include "tool/report/model/names.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

std::string wordsFor(const ChainLink &link, StringRef folder) {
  if (link.kind == "global")
    return link.name.empty() ? "a global" : "the global " + quoted(readable(link.name));
  if (link.kind == "frame" && link.place.module.empty())
    return "a local of the main thread";
  if (link.kind == "frame")
    return "a local of " + (link.name.empty() ? locationOf(link.place, folder)
                                              : quoted(qualifiedName(readable(link.name))));
  if (link.kind != "block")
    return "another thread's stack, a thread-local or a mapping";
  const std::string what = link.container.ends_with("string") ? quoted(link.container)
                           : link.name.empty()                ? "a block"
                           : link.container.empty() || link.container.ends_with("_shared")
                               ? quoted(link.name)
                               : link.container.str() + " of " + quoted(link.name);
  return what + " (" + locationOf(link.place, folder) + ")";
}

} // namespace

std::string sizeText(uint64_t bytes) {
  if (bytes < 1024)
    return counted(bytes, "byte");
  const unsigned power = llvm::Log2_64(bytes) / 10;
  return llvm::formatv("{0:f1} {1}iB",
                       static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << 10 * power),
                       StringRef("KMGTPE")[power - 1]);
}

std::string durationText(uint64_t microseconds) {
  const double seconds = static_cast<double>(microseconds) / 1e6;
  return seconds < 1      ? llvm::formatv("{0:f0} ms", seconds * 1000).str()
         : seconds < 120  ? llvm::formatv("{0:f1} s", seconds).str()
         : seconds < 7200 ? llvm::formatv("{0:f1} min", seconds / 60).str()
                          : llvm::formatv("{0:f1} h", seconds / 3600).str();
}

std::string titleOf(const Profile &profile) {
  return profile.command.str() + " (pid " + std::to_string(profile.pid) +
         "): " + durationText(profile.samples.back().microseconds) + ", " +
         counted(profile.samples.size(), "sample");
}

const char *lackOfGrowth(const Profile &profile) {
  return !profile.growing().empty() ? ""
         : profile.showsTrends()    ? "; nothing keeps growing"
                                    : "; too few to tell what grows";
}

std::string labelOf(const ProfileSite &site, StringRef folder) {
  const Frame *place = site.allocated.place();
  return (place ? locationOf(*place, folder) + ": " : "") + makerOfBlocks(site.allocated);
}

std::string growthOf(const ProfileSite &site, const Profile &profile) {
  const Trend &trend = site.trend;
  return "keeps growing: " + sizeText(site.bytes[trend.to]) + " in " +
         counted(site.blocks[trend.to], "block") + " made by " + makerOfBlocks(site.allocated) +
         (site.paths > 1 ? " on " + counted(site.paths, "call path") : "") + ", up " +
         sizeText(trend.growth) + " since " +
         durationText(profile.samples[trend.from].microseconds);
}

std::string holdersOf(const ProfileSite &site, StringRef folder) {
  std::string text;
  for (const ChainLink &link : site.holders)
    text += (text.empty() ? "held by " : " -> ") + wordsFor(link, folder);
  return text;
}

} // namespace heapwarden::report
