// A cursor over DWARF's encodings. Past its limit it yields zeros and is no longer `ok`.
#pragma once

#include "runtime/platform/processor.h"

#include <cstring>

namespace heapwarden {

class DwarfReader {
public:
  DwarfReader(Address start, Range readable)
      : at(start), end(readable.end), failed(!readable.contains(start)) {}

  bool ok() const { return !failed; }
  bool more() const { return !failed && at < end; }
  Address position() const { return at; }
  void fail() { failed = true; }

  void skip(uint64_t bytes) {
    failed |= bytes > end - at;
    at += failed ? 0 : bytes;
  }

  /// Splits off the next `bytes`.
  DwarfReader take(uint64_t bytes) {
    DwarfReader part = *this;
    skip(bytes);
    part.end = at;
    part.failed = failed;
    return part;
  }

  template <class T> T fixed() {
    T value{};
    skip(sizeof value);
    if (!failed)
      memcpy(&value, pointerTo(at - sizeof value), sizeof value);
    return value;
  }

  uint8_t byte() { return fixed<uint8_t>(); }
  uint64_t unsignedNumber() { return variableNumber(false); }
  int64_t signedNumber() { return static_cast<int64_t>(variableNumber(true)); }

  /// A DW_EH_PE_* value: absolute, or relative to where it stands.
  Address pointer(uint8_t encoding) {
    constexpr uint8_t pcRelative = 0x10;
    const Address base = (encoding & 0x70) == pcRelative ? at : 0;
    switch (encoding & 0x0f) {
    case 0x00:
    case 0x04:
    case 0x0c:
      return base + fixed<uint64_t>();
    case 0x01:
      return base + unsignedNumber();
    case 0x02:
      return base + fixed<uint16_t>();
    case 0x03:
      return base + fixed<uint32_t>();
    case 0x09:
      return base + signedNumber();
    case 0x0a:
      return base + fixed<int16_t>();
    case 0x0b:
      return base + fixed<int32_t>();
    default:
      fail();
      return 0;
    }
  }

private:
  uint64_t variableNumber(bool isSigned) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
      const uint8_t part = byte();
      value |= uint64_t{part & 0x7fU} << shift;
      shift += 7;
      if (!(part & 0x80))
        return isSigned && (part & 0x40) && shift < 64 ? value | ~uint64_t{0} << shift : value;
    }
    fail();
    return 0;
  }

  Address at;
  Address end;
  bool failed;
};

} // namespace heapwarden
