// Random bytes over random cookies, headers and guards.
#include "runtime/check/access.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/finding/log.h"
#include "runtime/heap/block.h"
#include "runtime/include/heapwarden/heapwarden.h"

#include <gtest/gtest.h>

#include <array>
#include <malloc.h>
#include <random>
#include <thread>
#include <utility>

using namespace heapwarden;

namespace {

/// How often findings of any kind have happened so far.
long timesReported() {
  constexpr std::string_view key = "\"count\":";
  const std::string_view log = logText();
  long times = 0;
  for (size_t at = 0; (at = log.find(key, at + 1)) != std::string_view::npos;)
    times += strtol(log.data() + at + key.size(), nullptr, 10);
  return times;
}

void *allocate(std::mt19937 &random) {
  const unsigned rarity = random() % 100;
  const size_t size = random() % (rarity == 0 ? 300000 : rarity < 10 ? 40000 : 300);
  return random() % 8 ? malloc(size) : memalign(32 << random() % 8, size);
}

/// Keeps a released block from being used again while it is damaged.
void *volatile stale;

/// Changes a stretch of the chunk's head or tail, in its first byte at least.
void damage(const Block &block, std::mt19937 &random) {
  const Chunk chunk = block.chunk();
  const Range tail{chunk.user + chunk.size, chunk.end};
  const Range part = random() % 2 && !tail.empty() ? tail : Range{chunk.start(), chunk.user};
  const Address first = part.begin + random() % part.size();
  const Address last = first + random() % (part.end - first);
  *pointerTo<uint8_t>(first) ^= 1 + random() % 255;
  for (Address at = first + 1; at <= last; ++at)
    *pointerTo<uint8_t>(at) = random();
}

void checkDamage(int rounds) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run must be the same.
  std::array<void *, 256> blocks{};
  for (void *&block : blocks)
    block = allocate(random);

  for (int round = 0; round < rounds; ++round) {
    const long before = timesReported();
    void *&victim = blocks[random() % blocks.size()];
    Block block = blockAt(addressOf(victim));
    switch (random() % 16) {
    case 0:
      damage(block, random);
      ASSERT_EQ(heapwarden_verify(), 1U) << "round " << round;
      break;
    case 1:
      stale = victim;
      free(std::exchange(victim, nullptr));
      block = blockAt(block.user);
      // A sealed block cannot be written, and one that was recycled at once is gone.
      if (!block || block.span->sealed) {
        victim = allocate(random);
        continue;
      }
      damage(block, random);
      ASSERT_EQ(heapwarden_verify(), 1U) << "round " << round;
      break;
    case 2:
      damage(block, random);
      victim = realloc(pointerTo(block.user), block.size + 1);
      break;
    default:
      damage(block, random);
    }
    free(victim);
    victim = allocate(random);
    ASSERT_EQ(timesReported(), before + 1) << "round " << round;
  }
  for (void *block : blocks)
    free(block);
  EXPECT_EQ(heapwarden_verify(), 0U);
}

TEST(Damage, EachIsReportedOnceAndTheHeapGoesOn) { checkDamage(10'000); }

TEST(Damage, LikewiseWhileOtherThreadsSweep) {
  startAccessChecks();
  const size_t sweepsBefore = sweepCount();
  const auto churn = [](const std::stop_token &stop) {
    // Mappings of their own, so that none of these is a damaged block's neighbour.
    for (; !stop.stop_requested(); usleep(200))
      free(malloc(mebibyte));
  };
  const std::jthread threads[] = {std::jthread(churn), std::jthread(churn)};
  checkDamage(3000);
  EXPECT_GT(sweepCount(), sweepsBefore);
}

} // namespace
