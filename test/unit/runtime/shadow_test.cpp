// The shadow of the heap, against the blocks' own bounds.
#include "runtime/check/access.h"
#include "runtime/heap/size_class.h"

#include <gtest/gtest.h>

#include <malloc.h>
#include <random>

using namespace heapwarden;

namespace {

TEST(Shadow, OpensExactlyTheBlock) {
  startAccessChecks();
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run must be the same.
  for (int round = 0; round < 20'000; ++round) {
    size_t size = random() % (round % 100 ? 600 : 300'000);
    void *block = round % 7 ? malloc(size) : memalign(32 << random() % 9, size);
    if (round % 3 == 0) {
      size += 1 + random() % 40 - std::min<size_t>(size, 20);
      void *resized = realloc(block, size);
      ASSERT_NE(resized, nullptr);
      block = resized;
    }
    const Address user = addressOf(block);
    ASSERT_EQ(firstPoisoned({user, user + size + 1}), user + size) << size;
    for (Address at = user - Chunk::headBytes; at < user; ++at)
      ASSERT_FALSE(isUnpoisoned(at, 1));
    for (int tries = 0; tries < 20; ++tries) {
      const Address start = user + size + 4 - random() % 90;
      const size_t length = 1 + random() % 80;
      if (start >= user - Chunk::headBytes) {
        ASSERT_EQ(isUnpoisoned(start, length), start >= user && start + length <= user + size);
      }
    }
    free(block);
    for (Address at = user; at < user + std::min<size_t>(size, 700); at += granuleBytes)
      ASSERT_FALSE(isUnpoisoned(at, 1));
  }
}

TEST(Shadow, GapsGrowWithTheSize) {
  for (size_t size = 0; size <= largestSmallSize; ++size) {
    const size_t slotBytes = slotBytesOfClass[classesWithGaps[(size + 7) / 8]];
    ASSERT_GE(slotBytes, std::max(size + gapFor(size), Chunk::bytesFor(size)));
    ASSERT_GE(slotBytesOfClass[tightClasses[(size + 7) / 8]], Chunk::bytesFor(size));
  }
}

} // namespace
