// The sizes of cache lines, of pages and of addresses.
#pragma once

#include "runtime/base/address.h"

namespace heapwarden {

constexpr size_t cacheLineBytes = 64;
constexpr unsigned pageShift = 12;
constexpr size_t pageSize = size_t{1} << pageShift;
constexpr unsigned hugePageShift = 21;
constexpr size_t hugePageSize = size_t{1} << hugePageShift;
/// Linux maps nothing above this many bits unless a program asks for it by address.
constexpr unsigned addressBits = 47;

/// A program may keep a tag in the top 16 bits of a pointer.
constexpr Address withoutTag(Address pointer) { return pointer << 16 >> 16; }

/// What a call puts on the stack: the return address.
constexpr size_t callFrameBytes = 8;

/// Where GCC's and Clang's instrumentation looks for the shadow of address 0.
constexpr Address shadowOffset = 0x7fff8000;

} // namespace heapwarden
