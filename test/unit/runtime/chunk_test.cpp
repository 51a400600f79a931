// The chunk's wide stores and comparisons, against its description byte by byte.
#include "runtime/heap/chunk.h"

#include <gtest/gtest.h>

#include <array>

using namespace heapwarden;

namespace {

constexpr uint32_t tag = 0x1020304;
constexpr uint8_t foreignByte = 0x55;
constexpr size_t largestSize = Chunk::fillCap + 200;

class Chunks : public testing::Test {
protected:
  Chunk chunkOf(size_t size) {
    memory.fill(foreignByte);
    return {addressOf(memory.data()) + 64, size};
  }

  /// Damages each byte in turn, in the chunk and around it.
  template <class IsIntact> void expectExact(const Chunk &chunk, bool inUse, IsIntact isIntact) {
    ASSERT_TRUE(isIntact()) << chunk.size;
    for (uint8_t &byte : memory) {
      const Address at = addressOf(&byte);
      const bool isInside = Range{chunk.start(), chunk.end}.contains(at);
      ASSERT_TRUE(isInside ? !chunk.isDamagedAt(at, inUse, tag) : byte == foreignByte)
          << chunk.size << ", " << at - chunk.start();
      byte ^= 0x10;
      ASSERT_EQ(isIntact(), !isInside || !chunk.isDamagedAt(at, inUse, tag))
          << chunk.size << ", " << at - chunk.start();
      byte ^= 0x10;
    }
  }

  alignas(Chunk::alignment) std::array<uint8_t, largestSize + 200> memory{};
};

TEST_F(Chunks, ShowEachDamagedByteWhileInUse) {
  for (size_t size = 0; size <= largestSize && !HasFailure(); ++size) {
    const Chunk chunk = chunkOf(size);
    chunk.writeFresh(tag);
    for (size_t index = 0; index < std::min(size, Chunk::fillCap); ++index)
      ASSERT_EQ(pointerTo<uint8_t>(chunk.user)[index], freshByte) << size << ", " << index;
    expectExact(chunk, true, [&] { return chunk.frameIsIntact(tag); });
  }
}

TEST_F(Chunks, ShowEachDamagedByteOnceReleased) {
  for (size_t size = 0; size <= largestSize && !HasFailure(); ++size) {
    const Chunk chunk = chunkOf(size);
    chunk.writeReleased();
    expectExact(chunk, false, [&] { return chunk.releasedIsIntact(); });
  }
}

} // namespace
