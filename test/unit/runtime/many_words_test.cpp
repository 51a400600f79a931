// What looks at many words at once agrees with looking at them one by one.
#include "runtime/heap/slot_bits.h"

#include <array>
#include <gtest/gtest.h>
#include <random>

using namespace heapwarden;

namespace {

constexpr Range low{0x55ff'fff0'0000, 0x5600'0010'0000};
constexpr Range high{0x7f00'1234'0000, 0x7fff'0000'0001};

using Words = std::array<Address, PointerSieve::bytes / sizeof(Address)>;

bool mayPass(const PointerSieve &sieve, size_t place, Address word) {
  Words words{};
  words.at(place) = word;
  return sieve.mayPass(addressOf(words.data()));
}

TEST(PointerSieve, LetsEveryPointerIntoItsRangesPass) {
  const PointerSieve sieve(low, high);
  for (size_t place = 0; place < Words().size(); ++place)
    for (const Address pointer : {low.begin, low.end - 1, high.begin, high.end - 1})
      for (const Address tag : {Address{0}, Address{0xbeef} << 48})
        EXPECT_TRUE(mayPass(sieve, place, pointer | tag)) << place << std::hex << ' ' << pointer;
}

TEST(PointerSieve, StopsNumbersAndText) {
  const PointerSieve sieve(low, high);
  for (const Address word : {Address{7}, ~Address{0}, Address{0x6867'6665'6463'6261},
                             low.begin - (Address{1} << 32), low.end + (Address{1} << 32)})
    EXPECT_FALSE(mayPass(sieve, 3, word)) << std::hex << word;
  EXPECT_FALSE(mayPass(PointerSieve({}, {}), 0, low.begin));
}

TEST(SlotBits, AgreeWithEachRecord) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same records in each run.
  std::mt19937_64 random(1);
  std::array<RecordSlot, 7 * recordsAtOnce> records;
  Span run;
  run.kind = SpanKind::Run;
  run.records = records.data();
  run.slotCount = 100;
  for (int round = 0; round < 100; ++round) {
    for (size_t index = 0; index < run.slotCount; ++index)
      records.at(index).store({random()});
    for (size_t index = 0; index < 128; ++index) {
      const Record record = index < run.slotCount ? records.at(index).load() : Record{};
      const bool waits = record[Record::state] == State::Released && record[Record::awaitsSweep];
      EXPECT_EQ(slotsInUse(run, index / 64 * 64) >> index % 64 & 1,
                record[Record::state] >= State::Live);
      EXPECT_EQ(slotsAwaitingSweep(run, index / 64 * 64) >> index % 64 & 1, waits);
    }
  }
}

TEST(SlotBits, ASpanWithOneBlockHasOneBit) {
  Span span;
  span.kind = SpanKind::Single;
  span.record.store(Record::opened(1, 0, 0));
  EXPECT_EQ(slotsInUse(span, 0), 1U);
  EXPECT_EQ(slotsAwaitingSweep(span, 0), 0U);
  span.record.store(span.record.load().released(2, true));
  EXPECT_EQ(slotsInUse(span, 0), 0U);
  EXPECT_EQ(slotsAwaitingSweep(span, 0), 1U);
}

} // namespace
