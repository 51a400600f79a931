#include "test/unit/report/findings.h"
#include "tool/report/judge/baseline.h"
#include "tool/report/judge/identity.h"
#include "tool/report/judge/merge.h"
#include "tool/report/judge/suppressions.h"

#include <gtest/gtest.h>

namespace heapwarden::report {
namespace {

using Findings = std::vector<Finding>;

std::string judged(const Findings &baseline, Findings findings) {
  Report report;
  report.findings = std::move(findings);
  compareWithBaseline(report, baseline, defaultGrowthFactor);
  return statusesOf(report.findings) + std::string(report.gone.size(), '-');
}

TEST(Baseline, KnowsAFindingWhoseLinesMoved) {
  EXPECT_EQ(judged({leakAt("f:3/a main:9/b")}, {leakAt("f:13/a main:29/b")}), "k");
}

TEST(Baseline, TellsOtherStatementsAndCallers) {
  const Findings baseline = {leakAt("f:3/a g:5/b main:9/c")};
  EXPECT_EQ(judged(baseline, {leakAt("f:3/edited g:5/b main:9/c")}), "n-");
  EXPECT_EQ(judged(baseline, {leakAt("f:3/a h:7/other main:9/d")}), "n-");
  EXPECT_EQ(judged(baseline, {leakAt("f:3/a g:5/b main:9/edited")}), "k");
}

TEST(Baseline, LetsAnEntryStandForOnePlace) {
  EXPECT_EQ(
      judged({leakAt("f:3/a main:9/b")}, {leakAt("f:3/a main:9/b"), leakAt("f:4/a main:9/b")}),
      "kn");
}

TEST(Baseline, AllowsForTailCallsAndCutStacks) {
  EXPECT_EQ(judged({leakAt("f:3/a g:5/b main:9/c")}, {leakAt("f:3/a main:9/c")}), "k");
  EXPECT_EQ(judged({leakAt("f:3/a g:5/b ...")},
                   {leakAt("f:3/a g:5/b x:1/c"), leakAt("f:3/a g:5/b y:2/d")}),
            "kk");
}

TEST(Baseline, IgnoresATypeThatCameFromACaller) {
  Finding typed = leakAt("f:3/a main:9/b");
  Event &made = typed.events[Allocated].emplace(eventAt("f:3/a main:9/b"));
  made.type = "Row";
  EXPECT_EQ(judged({leakAt("f:3/a main:9/b")}, {typed}), "n-");
  made.typeFromCaller = true;
  EXPECT_EQ(judged({leakAt("f:3/a main:9/b")}, {typed}), "k");
}

TEST(Baseline, LetsKnownDamageStandForOneWritingLine) {
  const Findings damage = {overrunAt("")};
  EXPECT_EQ(judged(damage, {overrunAt("fill:5 a:7"), overrunAt("fill:5 b:8")}), "kk");
  EXPECT_EQ(judged(damage, {overrunAt("fill:5 a:7"), overrunAt("other:6 a:7")}), "kn");
  EXPECT_EQ(judged(damage, {overrunAt("sum:4 a:7", Access::Read), overrunAt("fill:5 a:7")}), "nk");
}

TEST(Baseline, TakesDamageForAKnownWritersOnlyIfThatIsNotSeen) {
  const Findings write = {overrunAt("fill:5 a:7")};
  EXPECT_EQ(judged(write, {overrunAt("")}), "k");
  EXPECT_EQ(judged(write, {overrunAt(""), overrunAt("fill:5 a:7 b:9")}), "nk");
  EXPECT_EQ(judged({overrunAt("")}, {overrunAt(""), overrunAt("fill:5 a:7")}), "kn");
}

TEST(Baseline, FailsALeakThatGrewTenfoldAndByAThousand) {
  for (auto [before, now, expected] :
       {std::tuple(1, 1000, "k"), {1, 1001, "n"}, {500, 5000, "k"}, {500, 5001, "n"}})
    EXPECT_EQ(judged({leakAt("f:3 main:9", before)}, {leakAt("f:3 main:9", now)}), expected) << now;
}

TEST(Baseline, DoesNotTakeACutStackForGrowth) {
  EXPECT_EQ(
      judged({leakAt("f:3 a:5 main:9"), leakAt("f:3 b:7 main:9", 5000)}, {leakAt("f:3 ...", 5001)})
          .front(),
      'k');
}

TEST(Fingerprints, HoldNoLineAndDifferWithinAReport) {
  Findings before = {leakAt("f:3/a"), leakAt("f:4/a")}, after = {leakAt("f:13/a")};
  setFingerprints(before);
  setFingerprints(after);
  EXPECT_EQ(before[0].fingerprint, after[0].fingerprint);
  EXPECT_NE(before[0].fingerprint, before[1].fingerprint);
}

TEST(Merging, AddsUpRepeatsAndKeepsLinks) {
  Findings findings = {leakAt("f:3", 2), leakAt("f:3", 5), leakAt("g:4"), leakAt("h:5")};
  findings[3].owners = {1, 2};
  mergeRepeats(findings);
  ASSERT_EQ(findings.size(), 3U);
  EXPECT_EQ(findings[0].blocks, 7U);
  EXPECT_EQ(findings[2].owners, (std::vector<unsigned>{0, 1}));
}

TEST(Merging, KeepsASuppressedFindingApartFromItsTwin) {
  Findings findings = {leakAt("f:3"), leakAt("f:3")};
  findings[0].status = Status::Suppressed;
  mergeRepeats(findings);
  EXPECT_EQ(statusesOf(findings), "sn");
}

TEST(Merging, KeepsTheWriterThatOneShardSaw) {
  Findings findings = {overrunAt("")};
  mergeShard(findings, {overrunAt("fill:5"), overrunAt("other:6")});
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].place()->line, 5U);
}

TEST(Followers, FoldOnlyWhereNothingNewIsHidden) {
  using enum Status;
  for (auto [leader, follower, isFolded] : {std::tuple(New, New, true),
                                            {New, Known, true},
                                            {Known, Known, true},
                                            {Known, New, false},
                                            {Suppressed, New, false}}) {
    Findings findings = {overrunAt("f:1"), overrunAt("g:2")};
    findings[0].status = leader;
    findings[1].status = follower;
    findings[1].follows = 0;
    foldFollowers(findings);
    EXPECT_EQ(findings[1].isFolded, isFolded);
  }
}

TEST(Followers, InARingStayFindings) {
  Findings findings = {overrunAt("f:1"), overrunAt("g:2")};
  findings[0].follows = 1;
  findings[1].follows = 0;
  foldFollowers(findings);
  EXPECT_FALSE(findings[0].isFolded || findings[1].isFolded);
}

std::string suppressed(llvm::StringRef entries, Findings findings) {
  Suppressions suppressions;
  llvm::cantFail(suppressions.add(entries, "file"));
  suppressions.apply(findings);
  return statusesOf(findings);
}

TEST(Suppressions, NeedTheKindAndEveryCondition) {
  const Findings findings = {leakAt("make:3 main:9"), overrunAt("fill:5")};
  EXPECT_EQ(suppressed("leak:make", findings), "sn");
  EXPECT_EQ(suppressed("*:make", findings), "ss");
  EXPECT_EQ(suppressed("*:function=make; function=fill", findings), "ns");
  EXPECT_EQ(suppressed("*:file=make", findings), "nn");
}

TEST(Suppressions, CoverWhatOnlySuppressedBlocksOwn) {
  Findings findings = {leakAt("first:1"), leakAt("second:2"), leakAt("shared:3"), leakAt("own:4")};
  findings[2].owners = {0, 1};
  findings[3].owners = {0};
  EXPECT_EQ(suppressed("leak:first", findings), "snns");
  EXPECT_EQ(suppressed("leak:first\nleak:second", findings), "ssss");
  EXPECT_EQ(suppressed("leak:own", findings), "nnns");
  findings[3].pointsBack = true;
  EXPECT_EQ(suppressed("leak:own", findings), "snns");
}

TEST(Suppressions, DoNotLookAtTheHolderOfAStalePointer) {
  Findings findings = {overrunAt("fill:5")};
  findings[0].events[Holder] = eventAt("cache:8");
  EXPECT_EQ(suppressed("*:cache", findings), "n");
}

TEST(Suppressions, OfABadFileHaveNoEffect) {
  Suppressions suppressions;
  EXPECT_EQ(toString(suppressions.add("leak:make\r\nleak:", "file")).substr(0, 7), "file:2:");
  EXPECT_TRUE(suppressions.uses().empty());
}

} // namespace
} // namespace heapwarden::report
