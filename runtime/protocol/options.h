// HEAPWARDEN_OPTIONS, as declared in options.def.
#pragma once

#include <climits>
#include <cstdint>
#include <string_view>

namespace heapwarden::protocol {

struct Options {
#define HEAPWARDEN_NUMBER(member, name, initial, maximum, help) uint32_t member = initial;
#define HEAPWARDEN_TEXT(member, name, help) char member[PATH_MAX] = {};
#include "runtime/protocol/options.def"
};

struct OptionError {
  /// Null if all is well.
  const char *problem = nullptr;
  std::string_view setting;
};

/// Reads `name=value:name=value`. Names may have any letter case, and blanks around them.
OptionError parseOptions(std::string_view text, Options &into);

} // namespace heapwarden::protocol
