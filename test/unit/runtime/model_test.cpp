// Random operations on several threads, against a model of what each block holds.
// HEAPWARDEN_MODEL_OPERATIONS sets the length of a run.
#include "runtime/check/access.h"
#include "runtime/check/quarantine/sweep.h"
#include "runtime/include/heapwarden/heapwarden.h"

#include <gtest/gtest.h>

#include <array>
#include <malloc.h>
#include <mutex>
#include <random>
#include <thread>

namespace {

constexpr int threadCount = 4;
constexpr size_t slotCount = 4096;
constexpr int verifications = 20;

/// Marks only some of a large block's bytes, so that the run is spent in the allocator.
template <class Visit> void forEachMarkedOffset(size_t size, Visit visit) {
  for (size_t offset = 0; offset < size;
       offset +=
       offset < 48 || size - offset <= 600 ? 1 + (offset >= 48 && size - offset > 64) * 15 : 509)
    visit(offset);
}

struct Slot {
  enum Family { Malloc, New, NewArray };

  void mark() const {
    forEachMarkedOffset(size, [this](size_t offset) { bytes[offset] = seed + offset; });
  }

  bool holdsMarks(size_t kept) const {
    bool holds = true;
    forEachMarkedOffset(size, [&](size_t offset) {
      holds &= offset >= kept || bytes[offset] == static_cast<uint8_t>(seed + offset);
    });
    return holds;
  }

  void release() {
    if (family == Malloc)
      free(bytes);
    else if (family == New)
      operator delete(bytes, size);
    else
      operator delete[](bytes);
    bytes = nullptr;
  }

  std::mutex mutex;
  uint8_t *bytes = nullptr;
  size_t size = 0;
  uint8_t seed = 0;
  Family family = Malloc;
};

size_t randomSize(std::mt19937_64 &random) {
  const unsigned rarity = random() % 1000;
  return random() % (rarity == 0 ? 600000 : rarity < 10 ? 60000 : rarity < 100 ? 4000 : 200);
}

void allocate(Slot &slot, std::mt19937_64 &random) {
  slot.size = randomSize(random);
  slot.family = Slot::Malloc;
  size_t alignment = 16;
  void *block = nullptr;
  switch (random() % 6) {
  case 0:
    block = calloc(1, slot.size);
    forEachMarkedOffset(slot.size,
                        [&](size_t offset) { ASSERT_EQ(static_cast<char *>(block)[offset], 0); });
    break;
  case 1:
    alignment <<= random() % 16 ? random() % 4 : random() % 11;
    block = memalign(alignment, slot.size);
    break;
  case 2:
    block = operator new(slot.size);
    slot.family = Slot::New;
    break;
  case 3:
    block = operator new[](slot.size);
    slot.family = Slot::NewArray;
    break;
  default:
    block = malloc(slot.size);
  }
  slot.bytes = static_cast<uint8_t *>(block);
  ASSERT_EQ(heapwarden::addressOf(block) % alignment, 0U);
}

void operate(Slot &slot, std::mt19937_64 &random) {
  const std::lock_guard locked(slot.mutex);
  if (!slot.bytes) {
    allocate(slot, random);
  } else if (slot.family == Slot::Malloc && random() % 3 == 0) {
    const size_t size = 1 + (random() % 2 ? randomSize(random) : slot.size + random() % 64);
    void *resized = realloc(slot.bytes, size);
    ASSERT_NE(resized, nullptr);
    slot.bytes = static_cast<uint8_t *>(resized);
    ASSERT_TRUE(slot.holdsMarks(size));
    slot.size = size;
  } else {
    ASSERT_TRUE(slot.holdsMarks(slot.size));
    return slot.release();
  }
  const heapwarden::Address user = heapwarden::addressOf(slot.bytes);
  const heapwarden::Block found = heapwarden::blockAt(user + random() % (slot.size + 1));
  ASSERT_EQ(found.bytes(), (heapwarden::Range{user, user + slot.size}));
  slot.seed = random();
  slot.mark();
}

heapwarden_statistics trimmedStatistics() {
  heapwarden_statistics statistics;
  heapwarden::abandonQuarantine();
  malloc_trim(0);
  heapwarden_get_statistics(&statistics);
  return statistics;
}

void checkModel() {
  const char *setting = getenv("HEAPWARDEN_MODEL_OPERATIONS");
  const size_t operations = setting ? std::stoull(setting) : 1'000'000;
  static std::array<Slot, slotCount> slots;
  const auto work = [&](unsigned seed, size_t count) {
    std::mt19937_64 random(seed);
    for (size_t done = 1; done <= count && !testing::Test::HasFailure(); ++done) {
      operate(slots[random() % slotCount], random);
      if (done % (count / verifications) == 0 && random() % threadCount == 0) {
        ASSERT_EQ(heapwarden_verify(), 0U);
        malloc_trim(0);
      }
    }
  };
  const auto run = [&](size_t count) {
    {
      std::array<std::jthread, threadCount> threads;
      for (int index = 0; index < threadCount; ++index)
        threads[index] = std::jthread(work, index + 1, count / threadCount);
    }
    for (Slot &slot : slots)
      if (slot.bytes)
        slot.release();
  };

  // The C library keeps a few blocks for each thread stack that it has made.
  run(threadCount * verifications);
  const heapwarden_statistics before = trimmedStatistics();
  const uint32_t firstFinding = heapwarden::nextFindingId();
  run(operations);
  EXPECT_EQ(heapwarden_verify(), 0U);
  EXPECT_EQ(heapwarden::nextFindingId(), firstFinding);
  const heapwarden_statistics after = trimmedStatistics();
  EXPECT_EQ(after.live_blocks, before.live_blocks);
  EXPECT_LE(after.heap_bytes + after.mapped_bytes,
            before.heap_bytes + before.mapped_bytes + (1 << 20));
}

TEST(Model, ContentsAndInvariantsHold) { checkModel(); }

TEST(Model, HoldsWithSweeps) {
  heapwarden::startAccessChecks();
  const size_t sweepsBefore = heapwarden::sweepCount();
  checkModel();
  EXPECT_GT(heapwarden::sweepCount(), sweepsBefore + 20);
}

TEST(Model, LargeBlocksLengthenTheRoundOfSweeps) {
  constexpr size_t blockBytes = 64 << 10;
  constexpr size_t allBytes = size_t{4} << 30;
  heapwarden::startAccessChecks();
  const size_t sweepsBefore = heapwarden::sweepCount();
  for (size_t released = 0; released < allBytes; released += blockBytes)
    free(malloc(blockBytes));
  const size_t sweeps = heapwarden::sweepCount() - sweepsBefore;
  EXPECT_LT(sweeps, allBytes / (14 << 20));
  EXPECT_GT(sweeps, allBytes / (21 << 20));
}

} // namespace
