// The bytes around a block. The program can write over all of them, so they are evidence only:
// nothing here is read except to compare it with what the block's record says it must be.
//
//   | top cookie | debug header | front guard | user data | guard bytes | bottom cookie |
//         4             8              4          size        4 to 19           4
#pragma once

#include "runtime/base/usually.h"
#include "runtime/heap/pieces.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace heapwarden {

constexpr uint8_t freshByte = 0xcd;
constexpr uint8_t releasedByte = 0xdd;
constexpr uint8_t guardByte = 0xfd;

constexpr uint64_t eightOf(uint8_t byte) { return byte * uint64_t{0x0101010101010101}; }

class Chunk {
public:
  static constexpr size_t alignment = 16;
  static constexpr size_t cookieBytes = 4;
  static constexpr size_t debugHeaderBytes = 8;
  static constexpr size_t frontGuardBytes = 4;
  static constexpr size_t headBytes = cookieBytes + debugHeaderBytes + frontGuardBytes;
  static constexpr size_t leastTailBytes = 4 + cookieBytes;
  /// How much of a block is filled with a pattern, fresh or released.
  static constexpr size_t fillCap = 1024;
  static_assert(headBytes == alignment);

  static constexpr size_t bytesFor(size_t size) {
    return roundUp(headBytes + size + leastTailBytes, alignment);
  }

  Chunk(Address user, size_t size)
      : user(user), size(size), length(bytesFor(size)), end(start() + length) {}

  /// A chunk that must stop at `limit`. Before a guard page, the page takes the place of a tail
  /// that does not fit.
  Chunk(Address user, size_t size, Address limit) : Chunk(user, size) {
    hasBottomCookie = end <= limit;
    end = std::min(end, limit);
    length = end - start();
  }

  /// Whether a block of this size has a chunk of that length.
  static constexpr bool hasLength(size_t size, size_t bytes) {
    return bytes - headBytes - leastTailBytes - size < alignment;
  }

  /// The same chunk, with a length that the compiler knows. With 0 it knows none.
  template <size_t Length> static Chunk ofLength(Address user, size_t size) {
    Chunk chunk(user, size);
    if (Length)
      chunk.end = chunk.start() + (chunk.length = Length);
    return chunk;
  }

  Address start() const { return user - headBytes; }
  size_t bytes() const { return length; }
  Range guard() const { return {user + size, hasBottomCookie ? end - cookieBytes : end}; }
  uint32_t cookie(bool inUse) const { return static_cast<uint32_t>(length) + inUse; }

  /// Writes everything but the user data. `tag` goes in the debug header, with the size.
  void writeFrame(uint32_t tag) const {
    if (hasBottomCookie)
      memset(pointerTo(user + size), guardByte, end - 8 - user - size);
    writeEnds(tag);
  }

  /// Writes the frame, and fills the user data with the fresh pattern.
  [[gnu::always_inline]] void writeFresh(uint32_t tag) const {
    alignas(32) static constexpr uint64_t freshThenGuard[] = {
        eightOf(freshByte), eightOf(freshByte), eightOf(guardByte), eightOf(guardByte)};
    fillBody(repeated(freshByte));
    if (hasBottomCookie)
      store(end - 24, load(addressOf(freshThenGuard) + tailBytes() - leastTailBytes));
    else
      store(end - 16, repeated(freshByte));
    writeEnds(tag);
  }

  [[gnu::always_inline]] void writeReleased() const {
    fillBody(repeated(releasedByte));
    store(start(), repeated(releasedByte));
    store(end - 16, repeated(releasedByte));
    write(start(), cookie(false));
    if (hasBottomCookie)
      write(end - cookieBytes, cookie(false));
  }

  [[gnu::always_inline]] bool frameIsIntact(uint32_t tag) const {
    const auto head = headInUse(tag);
#pragma GCC unroll 4
    for (size_t index = 0; index < head.size(); ++index)
      if (!holds(start() + 4 * index, head[index]))
        return false;
    if (!hasBottomCookie)
      return endsInGuardBytes(end, tailBytes());
    return holds(end - cookieBytes, cookie(true)) && holds(end - 8, fourOf(guardByte)) &&
           endsInGuardBytes(end - 8, tailBytes() - 8);
  }

  [[gnu::always_inline]] bool releasedIsIntact() const {
    const auto isReleased = [](Address at) { return load(at) == repeated(releasedByte); };
    SixteenBytes intact = isReleased(start() + cookieBytes) & isReleased(end - cookieBytes - 16);
    if (length > 32) [[likely]]
      forEachBodyPiece([&](Address at) { intact &= isReleased(at); });
    return holds(start(), cookie(false)) &&
           holds(end - cookieBytes, hasBottomCookie ? cookie(false) : fourOf(releasedByte)) &&
           usually(bitsOf(intact) == 0xffff);
  }

  /// Whether the byte at `at`, within the chunk, differs from what was written there.
  bool isDamagedAt(Address at, bool inUse, uint32_t tag) const {
    const uint8_t pattern = inUse ? guardByte : releasedByte;
    const bool isUnchecked = inUse ? at < user + size : at >= user + fillCap && at < end - 32;
    if (at >= user && isUnchecked)
      return false;
    uint32_t expected = fourOf(pattern);
    if (at < start() + cookieBytes || (hasBottomCookie && at >= end - cookieBytes))
      expected = cookie(inUse);
    else if (at < user && inUse)
      expected = headInUse(tag)[(at - start()) / 4];
    return *pointerTo<uint8_t>(at) != static_cast<uint8_t>(expected >> at % 4 * 8);
  }

  Address user;
  size_t size;
  size_t length;
  Address end;
  bool hasBottomCookie = true;

private:
  static SixteenBytes load(Address at) {
    SixteenBytes value;
    __builtin_memcpy(&value, pointerTo(at), sizeof value);
    return value;
  }
  static void store(Address at, SixteenBytes value) {
    __builtin_memcpy(pointerTo(at), &value, sizeof value);
  }
  [[gnu::always_inline]] static bool holds(Address at, uint32_t word) {
    return usually(*pointerTo<uint32_t>(at) == word);
  }
  static void write(Address at, uint32_t word) { *pointerTo<uint32_t>(at) = word; }
  static constexpr uint32_t fourOf(uint8_t byte) { return eightOf(byte) >> 32; }
  static SixteenBytes repeated(uint8_t byte) { return SixteenBytes{} + static_cast<int8_t>(byte); }

  /// Whether the `count` bytes before `stop`, at most 16, are guard bytes.
  static bool endsInGuardBytes(Address stop, size_t count) {
    return usually((bitsOf(load(stop - 16) == repeated(guardByte)) ^ 0xffff) << count <= 0xffff);
  }

  size_t tailBytes() const { return length - headBytes - size; }

  std::array<uint32_t, headBytes / 4> headInUse(uint32_t tag) const {
    return {cookie(true), tag, static_cast<uint32_t>(size), fourOf(guardByte)};
  }

  [[gnu::always_inline]] void writeEnds(uint32_t tag) const {
    if (hasBottomCookie) {
      write(end - 8, fourOf(guardByte));
      write(end - cookieBytes, cookie(true));
    } else {
      memset(pointerTo(user + size), guardByte, tailBytes());
    }
    const auto head = headInUse(tag);
#pragma GCC unroll 4
    for (size_t index = 0; index < head.size(); ++index)
      write(start() + 4 * index, head[index]);
  }

  /// Covers the user data up to the cap, and the 16 bytes before the chunk's last 16. In the
  /// shortest chunk it covers the two ends instead.
  template <class Visit> [[gnu::always_inline]] void forEachBodyPiece(Visit visit) const {
    size_t body = length - 32;
    if (body > fillCap) [[unlikely]] {
      visit(end - 32);
      body = fillCap;
    }
    forEachPiece<16>(user, body, visit);
  }

  [[gnu::always_inline]] void fillBody(SixteenBytes pattern) const {
    forEachBodyPiece([&](Address at) { store(at, pattern); });
  }
};

} // namespace heapwarden
