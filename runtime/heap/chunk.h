// The bytes around a block. The program can write over all of them, so they are evidence only:
// nothing here is read except to compare it with what the block's record says it must be.
//
//   | top cookie | debug header | front guard | user data | guard bytes | bottom cookie |
//         4             8              4          size        4 to 19           4
#pragma once

#include "runtime/os/address.h"

#include <algorithm>
#include <cstring>
#include <emmintrin.h>

namespace heapwarden {

constexpr uint8_t freshByte = 0xcd;
constexpr uint8_t releasedByte = 0xdd;
constexpr uint8_t guardByte = 0xfd;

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

  Chunk(Address user, size_t size) : user(user), size(size), end(start() + bytesFor(size)) {}

  /// A chunk that must stop at `limit`. Before a guard page, the page takes the place of a tail
  /// that does not fit.
  Chunk(Address user, size_t size, Address limit) : Chunk(user, size) {
    hasBottomCookie = end <= limit;
    end = std::min(end, limit);
  }

  Address start() const { return user - headBytes; }
  size_t bytes() const { return end - start(); }
  Range guard() const { return {user + size, hasBottomCookie ? end - cookieBytes : end}; }
  uint32_t cookie(bool inUse) const { return static_cast<uint32_t>(bytes()) | inUse; }

  /// Writes everything but the user data. `tag` goes in the debug header, with the size.
  void writeFrame(uint32_t tag) const { writeFrame(tag, load(end - 32), load(end - 16)); }

  /// Writes the frame, and fills the user data with the fresh pattern.
  void writeFresh(uint32_t tag) const {
    const __m128i fresh = repeated(freshByte);
    fillBody(fresh);
    writeFrame(tag, fresh, fresh);
  }

  void writeReleased() const {
    const __m128i released = repeated(releasedByte);
    fillBody(released);
    store(end - 32, released);
    store(end - 16, tailEnd(releasedByte, false));
    store(start(), releasedHead());
  }

  bool frameIsIntact(uint32_t tag) const {
    const uint32_t tail = equalBytes(load(end - 32), repeated(guardByte)) |
                          equalBytes(load(end - 16), tailEnd(guardByte, true)) << 16;
    const uint64_t wrongInTail = uint64_t{~tail} >> (32 - tailBytes());
    return (wrongInTail | (equalBytes(load(start()), liveHead(tag)) ^ 0xffff)) == 0;
  }

  bool releasedIsIntact() const {
    const __m128i released = repeated(releasedByte);
    __m128i wrong =
        (load(start()) ^ releasedHead()) | (load(end - 16) ^ tailEnd(releasedByte, false));
    if (bytes() > 32) {
      wrong |= load(end - 32) ^ released;
      forEachBodyPair(
          [&](Address at) { wrong |= (load(at) ^ released) | (load(at + 16) ^ released); });
    }
    return equalBytes(wrong, _mm_setzero_si128()) == 0xffff;
  }

  /// Whether the byte at `at`, within the chunk, differs from what was written there.
  bool isDamagedAt(Address at, bool inUse, uint32_t tag) const {
    const uint8_t pattern = inUse ? guardByte : releasedByte;
    uint8_t expected[16];
    if (at < user)
      store(addressOf(expected), inUse ? liveHead(tag) : releasedHead());
    else if (inUse ? at < user + size : at >= user + fillCap && at < end - 32)
      return false;
    else
      store(addressOf(expected), at < end - 16 ? repeated(pattern) : tailEnd(pattern, inUse));
    return *pointerTo<uint8_t>(at) != expected[at % 16];
  }

  Address user;
  size_t size;
  Address end;
  bool hasBottomCookie = true;

private:
  static __m128i load(Address at) { return _mm_loadu_si128(pointerTo<__m128i>(at)); }
  static void store(Address at, __m128i value) { _mm_storeu_si128(pointerTo<__m128i>(at), value); }
  static __m128i repeated(uint8_t byte) { return _mm_set1_epi8(static_cast<char>(byte)); }
  static constexpr uint64_t fourOf(uint8_t byte) { return byte * uint64_t{0x01010101}; }
  static __m128i words(uint64_t low, uint64_t high) {
    return _mm_set_epi64x(static_cast<int64_t>(high), static_cast<int64_t>(low));
  }
  static uint32_t equalBytes(__m128i left, __m128i right) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(left, right));
  }

  size_t tailBytes() const { return end - user - size; }

  __m128i liveHead(uint32_t tag) const {
    return words(cookie(true) | uint64_t{tag} << 32, static_cast<uint32_t>(size) | fourOf(guardByte)
                                                                                       << 32);
  }

  __m128i releasedHead() const {
    return _mm_cvtsi32_si128(static_cast<int>(cookie(false))) |
           _mm_slli_si128(repeated(releasedByte), 4);
  }

  /// The chunk's last 16 bytes, where all but the cookie hold `pattern`.
  __m128i tailEnd(uint8_t pattern, bool inUse) const {
    if (!hasBottomCookie)
      return repeated(pattern);
    return _mm_slli_si128(_mm_cvtsi32_si128(static_cast<int>(cookie(inUse))), 12) |
           _mm_srli_si128(repeated(pattern), 4);
  }

  /// Covers the user data up to the cap in steps of 32 bytes, short of the chunk's last 16.
  template <class Visit> void forEachBodyPair(Visit visit) const {
    const Address stop = std::min(end - 32, user + fillCap);
    for (Address at = user; at < stop; at += 32)
      visit(at);
  }

  void fillBody(__m128i pattern) const {
    forEachBodyPair([&](Address at) {
      store(at, pattern);
      store(at + 16, pattern);
    });
  }

  /// `low` and `high` are the user data that shares the chunk's last 32 bytes with the tail.
  void writeFrame(uint32_t tag, __m128i low, __m128i high) const {
    alignas(64) static constexpr int64_t tailMasks[8] = {0, 0, 0, 0, -1, -1, -1, -1};
    const auto blend = [&](__m128i data, __m128i tail, size_t half) {
      const __m128i mask = load(addressOf(tailMasks) + tailBytes() + half);
      return data ^ ((data ^ tail) & mask);
    };
    store(end - 32, blend(low, repeated(guardByte), 0));
    store(end - 16, blend(high, tailEnd(guardByte, true), 16));
    store(start(), liveHead(tag));
  }
};

} // namespace heapwarden
