#include "tool/report/judge/baseline.h"

#include "tool/report/judge/identity.h"
#include "tool/report/model/trail.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <unordered_map>
#include <unordered_set>

namespace heapwarden::report {
namespace {

/// Fewer blocks than this come and go with timing and with the number of tests.
constexpr uint64_t leastFailingGrowth = 1000;

struct Blocks {
  uint64_t before = 0, now = 0;
};

uint64_t siteKey(const Finding &entry) {
  const Frame *site = entry.event(Allocated).site();
  return site ? locationKey(*site) : 0;
}

/// The tally that each entry's blocks count in. A cut stack may be that of any caller, so a site
/// that has one is counted as a whole.
std::vector<uint64_t> talliesOf(const std::vector<Finding> &baseline,
                                const std::vector<Finding> &findings, const Matches &matches) {
  std::unordered_set<uint64_t> cutSites;
  for (auto [finding, entry] : llvm::zip(findings, matches.earlierOf))
    if (entry && finding.event(Allocated).cut)
      cutSites.insert(siteKey(baseline[*entry]));
  for (const Finding &entry : baseline)
    if (entry.event(Allocated).cut)
      cutSites.insert(siteKey(entry));
  std::vector<uint64_t> tallies;
  for (auto [index, entry] : llvm::enumerate(baseline))
    tallies.push_back(cutSites.contains(siteKey(entry)) ? siteKey(entry) : index);
  return tallies;
}

} // namespace

void compareWithBaseline(Report &report, const std::vector<Finding> &baseline,
                         uint64_t growthFactor) {
  report.hasBaseline = true;
  const Matches matches = matchFindings(baseline, report.findings, Source::Edited);
  const std::vector<uint64_t> tallies = talliesOf(baseline, report.findings, matches);
  std::unordered_map<uint64_t, Blocks> leaked;
  const auto add = [](uint64_t &sum, const Finding &finding) {
    if (finding.kind == Kind::Leak && finding.fails())
      sum = llvm::SaturatingAdd(sum, finding.blocks);
  };
  for (auto [index, entry] : llvm::enumerate(baseline)) {
    add(leaked[tallies[index]].before, entry);
    if (!matches.occurs[index])
      report.gone.push_back(entry);
  }
  for (auto [finding, entry] : llvm::zip(report.findings, matches.earlierOf))
    if (entry)
      add(leaked[tallies[*entry]].now, finding);

  for (auto [finding, entry] : llvm::zip(report.findings, matches.earlierOf)) {
    if (!entry || !finding.fails())
      continue;
    const auto [before, now] = finding.kind == Kind::Leak ? leaked[tallies[*entry]] : Blocks();
    if (now > before && finding.blocks > baseline[*entry].blocks)
      finding.baselineBlocks = baseline[*entry].blocks;
    if (now <= llvm::SaturatingMultiply(before, growthFactor) || now < before + leastFailingGrowth)
      finding.status = Status::Known;
  }
}

} // namespace heapwarden::report
