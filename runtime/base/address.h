// Addresses as integers, and ranges of them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heapwarden {

using Address = uintptr_t;

constexpr size_t kibibyte = 1024;
constexpr size_t mebibyte = 1024 * kibibyte;

constexpr Address roundDown(Address value, size_t unit) { return value & ~(unit - 1); }
constexpr Address roundUp(Address value, size_t unit) { return roundDown(value + unit - 1, unit); }

inline Address addressOf(const volatile void *pointer) {
  return reinterpret_cast<Address>(pointer);
}
template <class T = void> T *pointerTo(Address address) { return reinterpret_cast<T *>(address); }

/// Spreads a key over the top `bits` bits' worth of table slots.
constexpr size_t hashSlot(uint64_t key, unsigned bits) {
  return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

struct Range {
  Address begin = 0;
  Address end = 0;

  constexpr size_t size() const { return end - begin; }
  constexpr bool empty() const { return begin >= end; }
  constexpr bool operator==(const Range &) const = default;
  constexpr bool contains(Address address) const { return address - begin < size(); }
};

} // namespace heapwarden
