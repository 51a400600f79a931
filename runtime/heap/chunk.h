// The bytes around a block. The program can write over all of them, so they are evidence only:
// nothing here is read except to compare it with what the block's record says it must be.
//
//   | top cookie | debug header | front guard | user data | guard bytes | bottom cookie |
//         4             8              4          size        4 to 19           4
#pragma once

#include "runtime/platform/processor.h"

#include <algorithm>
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
    store(start(), releasedHead());
    store(end - 16, releasedTail());
  }

  [[gnu::always_inline]] bool frameIsIntact(uint32_t tag) const {
    const Sixteen head = load(start()) ^ Sixteen { topWord(tag), sizeWord() };
    if (!hasBottomCookie)
      return isZero(head | damageToGuardBytes(end, tailBytes()));
    return read(end - 8) == bottomWord(guardByte, true) &&
           isZero(head | damageToGuardBytes(end - 8, tailBytes() - 8));
  }

  [[gnu::always_inline]] bool releasedIsIntact() const {
    const Sixteen released = repeated(releasedByte);
    Sixteen damage = (load(start()) ^ releasedHead()) | (load(end - 16) ^ releasedTail());
    if (bytes() > 32) {
      damage |= load(end - 32) ^ released;
      forEachBodyPair(
          [&](Address at) { damage |= (load(at) ^ released) | (load(at + 16) ^ released); });
    }
    return isZero(damage);
  }

  /// Whether the byte at `at`, within the chunk, differs from what was written there.
  bool isDamagedAt(Address at, bool inUse, uint32_t tag) const {
    const uint8_t pattern = inUse ? guardByte : releasedByte;
    const bool isUnchecked = inUse ? at < user + size : at >= user + fillCap && at < end - 32;
    if (at >= user && isUnchecked)
      return false;
    uint64_t expected = eightOf(pattern);
    if (at < start() + 8)
      expected = inUse ? topWord(tag) : releasedTopWord();
    else if (at < user && inUse)
      expected = sizeWord();
    else if (at >= end - 8)
      expected = bottomWord(pattern, inUse);
    return *pointerTo<uint8_t>(at) != static_cast<uint8_t>(expected >> at % 8 * 8);
  }

  Address user;
  size_t size;
  size_t length;
  Address end;
  bool hasBottomCookie = true;

private:
  static Sixteen load(Address at) {
    Sixteen value;
    __builtin_memcpy(&value, pointerTo(at), sizeof value);
    return value;
  }
  static void store(Address at, Sixteen value) {
    __builtin_memcpy(pointerTo(at), &value, sizeof value);
  }
  static uint64_t read(Address at) { return *pointerTo<uint64_t>(at); }
  template <class Word> static void write(Address at, Word word) { *pointerTo<Word>(at) = word; }
  static Sixteen repeated(uint8_t byte) { return Sixteen{eightOf(byte), eightOf(byte)}; }

  /// Zero if the `count` bytes before `stop`, at most 16, are guard bytes.
  static Sixteen damageToGuardBytes(Address stop, size_t count) {
    alignas(32) static constexpr uint64_t noneThenAll[] = {0, 0, ~uint64_t{0}, ~uint64_t{0}};
    return (load(stop - 16) ^ repeated(guardByte)) & load(addressOf(noneThenAll) + count);
  }

  // The first and the last 16 bytes of a released chunk: the pattern, with a cookie at the very
  // end.
  using Quarters = uint32_t __attribute__((vector_size(16)));
  static constexpr auto fourReleased = static_cast<uint32_t>(eightOf(releasedByte));
  Quarters releasedQuarters() const {
    return Quarters{cookie(false), 0, 0, 0} | Quarters{0, fourReleased, fourReleased, fourReleased};
  }
  Sixteen releasedHead() const { return reinterpret_cast<Sixteen>(releasedQuarters()); }
  Sixteen releasedTail() const {
    const Quarters head = releasedQuarters();
    return hasBottomCookie
               ? reinterpret_cast<Sixteen>(__builtin_shufflevector(head, head, 3, 2, 1, 0))
               : repeated(releasedByte);
  }

  size_t tailBytes() const { return length - headBytes - size; }

  // The chunk's first two words, and its last.
  uint64_t topWord(uint32_t tag) const { return cookie(true) | uint64_t{tag} << 32; }
  uint64_t releasedTopWord() const { return cookie(false) | eightOf(releasedByte) << 32; }
  uint64_t sizeWord() const { return static_cast<uint32_t>(size) | eightOf(guardByte) << 32; }
  uint64_t bottomWord(uint8_t pattern, bool inUse) const {
    return hasBottomCookie ? eightOf(pattern) >> 32 | uint64_t{cookie(inUse)} << 32
                           : eightOf(pattern);
  }

  void writeEnds(uint32_t tag) const {
    if (hasBottomCookie)
      write(end - 8, bottomWord(guardByte, true));
    else
      memset(pointerTo(user + size), guardByte, tailBytes());
    write(start(), topWord(tag));
    write(start() + 8, sizeWord());
  }

  /// Covers the user data up to the cap in steps of 32 bytes, short of the chunk's last 32. A loop
  /// over a size that varies ends in a wrong prediction, so the usual sizes take steps that
  /// overlap.
  template <class Visit> [[gnu::always_inline]] void forEachBodyPair(Visit visit) const {
    if (length <= 48)
      return;
    const size_t body = length - 48;
    const Address last = std::max(user, end - 64);
    const auto fromBothEnds = [&](size_t offset) __attribute__((always_inline)) {
      visit(user + offset);
      visit(last - offset);
    };
    if (body > 256) {
      for (Address at = user; at < user + std::min(body, fillCap); at += 32)
        visit(at);
      return;
    }
    fromBothEnds(0);
    if (body <= 64)
      return;
    fromBothEnds(32);
    if (body <= 128)
      return;
    fromBothEnds(64);
    fromBothEnds(96);
  }

  /// Fills the user data up to the cap, and all but the last 16 bytes of the chunk's end.
  [[gnu::always_inline]] void fillBody(Sixteen pattern) const {
    forEachBodyPair([&](Address at) {
      store(at, pattern);
      store(at + 16, pattern);
    });
    store(end - 32, pattern);
  }
};

} // namespace heapwarden
