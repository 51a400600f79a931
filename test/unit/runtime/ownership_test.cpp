// Random graphs of leaked blocks, against a model of who owns whom.
#include "runtime/check/epoch.h"
#include "runtime/finding/log.h"
#include "runtime/leak/scan.h"
#include "runtime/platform/linux/signal_stack.h"

#include <gtest/gtest.h>

#include <array>
#include <bitset>
#include <random>

using namespace heapwarden;

namespace {

constexpr size_t nodeCount = 10;

/// For each node, those that it points to.
using Graph = std::array<std::bitset<nodeCount>, nodeCount>;

/// The bytes of the leaks of each sort. Each node's size has a bit of its own, so that a sum tells
/// which nodes it holds.
struct Sorts {
  size_t direct = 0, inCycle = 0, owned = 0;
  bool operator==(const Sorts &) const = default;
};

size_t sizeOf(size_t node) { return size_t{128} << node; }

Sorts model(const Graph &graph, std::bitset<nodeCount> roots) {
  Graph leadsTo = graph;
  for (size_t via = 0; via < nodeCount; ++via)
    for (auto &targets : leadsTo)
      if (targets[via])
        targets |= leadsTo[via];
  Sorts sorts;
  for (size_t node = 0; node < nodeCount; ++node) {
    bool isKept = roots[node], hasOwner = false, hasOwnerOutsideCycle = false;
    for (size_t other = 0; other < nodeCount; ++other) {
      const bool owns = other != node && leadsTo[other][node];
      isKept |= owns && roots[other];
      hasOwner |= owns;
      hasOwnerOutsideCycle |= owns && !leadsTo[node][other];
    }
    if (!isKept)
      (hasOwnerOutsideCycle ? sorts.owned
       : hasOwner           ? sorts.inCycle
                            : sorts.direct) += sizeOf(node);
  }
  return sorts;
}

std::array<void *volatile, nodeCount> kept;

[[gnu::noinline]] void build(const Graph &graph, std::bitset<nodeCount> roots) {
  for (size_t node = 0; node < nodeCount; ++node)
    kept[node] = calloc(1, sizeOf(node));
  for (size_t node = 0; node < nodeCount; ++node)
    for (size_t target = 0; target < nodeCount; ++target)
      static_cast<void **>(kept[node])[target] = graph[node][target] ? kept[target] : nullptr;
  for (size_t node = 0; node < nodeCount; ++node)
    if (!roots[node])
      kept[node] = nullptr;
}

/// No frame and no register counts as a root, so that no stale pointer can keep a node.
Sorts scanSince(uint32_t epoch) {
  const size_t logged = logText().size();
  const LiveStack none{Unwinder::here(), nullptr, /*mainHasReturned=*/true};
  runOnOwnStack([&] { scanForLeaks(none, StoppedThreads(), {.since = epoch}); });
  Sorts sorts;
  for (std::string_view lines = logText().substr(logged); !lines.empty();) {
    const std::string_view line = takeUntil(lines, '\n');
    const auto has = [line](const char *text) { return line.find(text) != line.npos; };
    constexpr std::string_view key = "\"bytes\":";
    if (has("\"leak\""))
      (has("\"owner\"")   ? sorts.owned
       : has("\"cycle\"") ? sorts.inCycle
                          : sorts.direct) +=
          strtoul(line.data() + line.find(key) + key.size(), nullptr, 10);
  }
  return sorts;
}

TEST(Ownership, SortsLeaksAsTheModelDoes) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run must be the same.
  Sorts seen;
  for (int round = 0; round < 150; ++round) {
    Graph graph;
    for (size_t edges = random() % 20; edges--;)
      graph[random() % nodeCount].set(random() % nodeCount);
    const std::bitset<nodeCount> roots(round % 2 << random() % nodeCount);
    const uint32_t epoch = startEpoch();
    build(graph, roots);
    const Sorts found = scanSince(epoch);
    ASSERT_EQ(found, model(graph, roots)) << "in round " << round;
    seen = {seen.direct | found.direct, seen.inCycle | found.inCycle, seen.owned | found.owned};
  }
  EXPECT_TRUE(seen.direct && seen.inCycle && seen.owned);
}

} // namespace
